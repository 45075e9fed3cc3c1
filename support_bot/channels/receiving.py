"""Turning what came in on a channel into a turn, once."""

from uuid import UUID, uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.utils.crypto import salted_hmac

from support_bot.channels.base import Channel, Incoming
from support_bot.channels.sending import release_held
from support_bot.chat.attachments import as_data, store_upload
from support_bot.chat.conversations import add_message
from support_bot.models import ChannelMessage, Conversation, Visitor

Status = ChannelMessage.Status


def receive(channel: Channel, incoming: Incoming) -> None:
    """Store a message and owe it an answer. Call it outside a transaction."""
    if is_stored(channel, incoming):
        return
    conversation = continued_by(channel, incoming) or start_conversation(channel, incoming)
    files = [as_data(store_upload(conversation, file, sender=conversation.identity)) for file in incoming.files]
    message = record_of(channel, incoming, status=Status.RECEIVED, conversation=conversation)
    try:
        with transaction.atomic():
            locked = conversation.lock()
            if locked.channel != channel.name:
                locked.relayed_seq = locked.last_seq
            locked.channel, locked.address = channel.name, incoming.sender
            message.first_seq = message.last_seq = add_message(locked, incoming.text, uuid4(), files).seq
            message.save()
            release_held(locked)
    except IntegrityError:
        message.original.delete(save=False)


def set_aside(channel: Channel, incoming: Incoming, reason: str) -> None:
    """Keep for staff what cannot, or must not, be answered."""
    if not is_stored(channel, incoming):
        record_of(channel, incoming, status=Status.SET_ASIDE, reason=reason).save()


def is_stored(channel: Channel, incoming: Incoming) -> bool:
    return ChannelMessage.objects.filter(
        channel=channel.name, address=incoming.sender, external_id=incoming.id
    ).exists()


def record_of(channel: Channel, incoming: Incoming, **fields: object) -> ChannelMessage:
    message = ChannelMessage(
        channel=channel.name,
        address=incoming.sender,
        external_id=incoming.id,
        subject=incoming.subject[:255],
        details=incoming.details,
        **fields,
    )
    if incoming.original:
        message.original.save(uuid4().hex, ContentFile(incoming.original), save=False)
    return message


def continued_by(channel: Channel, incoming: Incoming) -> Conversation | None:
    """An account's conversation goes on only while the address is still that account's."""
    conversation = channel.conversation_for(incoming)
    if conversation and conversation.customer and conversation.customer not in channel.customers_at(incoming.sender):
        return None
    return conversation


def start_conversation(channel: Channel, incoming: Incoming) -> Conversation:
    """Its ID follows from the message, so a second try after a crash starts no second one."""
    customers = channel.customers_at(incoming.sender)
    if len(customers) == 1:
        owner: dict[str, object] = {"customer": customers[0]}
    else:
        owner = {"visitor": Visitor.objects.get_or_create(pk=id_for(channel.name, incoming.sender))[0]}
    defaults = {"channel": channel.name, "address": incoming.sender, "language": settings.LANGUAGE_CODE, **owner}
    return Conversation.objects.get_or_create(pk=id_for(channel.name, incoming.sender, incoming.id), defaults=defaults)[
        0
    ]


def id_for(*parts: str) -> UUID:
    return UUID(bytes=salted_hmac("channels", ascii(parts), algorithm="sha256").digest()[:16], version=4)
