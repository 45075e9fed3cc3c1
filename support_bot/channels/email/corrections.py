"""What staff put right about a mail: that a person wrote it, who that was, and what its sender is."""

import hashlib
from dataclasses import replace

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from support_bot.channels.base import CHANNELS, Incoming
from support_bot.channels.contents import storable_id
from support_bot.channels.email.inbound import incoming_of
from support_bot.channels.email.known_senders import kind_of
from support_bot.channels.email.mime import Unreadable
from support_bot.channels.email.origins import not_clear_who, origin_of, sends_notices
from support_bot.channels.email.parsing import parse
from support_bot.channels.email.remarks import with_remarks_apart
from support_bot.channels.email.robots import takes_replies
from support_bot.channels.receiving import receive
from support_bot.models import EMAIL, Author, ChannelMessage, Conversation, KnownSender, Mode

Status = ChannelMessage.Status


def can_be_read_again(message: ChannelMessage) -> bool:
    return message.channel == EMAIL and bool(message.original) and "bounce" not in message.details


def can_be_taken_in(kept: ChannelMessage) -> bool:
    return can_be_read_again(kept) and takes_replies(kept.address)


def take_in_after_all(kept: ChannelMessage) -> Conversation:
    """Staff have judged that a customer wrote it, so it becomes a conversation like any other mail."""
    with translation.override(settings.LANGUAGE_CODE):
        return receive_again(kept, read_again(kept))


def file_under(message: ChannelMessage, address: str) -> Conversation:
    """Only the mail moves, as the rest of its conversation may tell of an account that is not this address's."""
    if message.conversation and address == message.address:
        return message.conversation
    incoming = read_again(message, writer=address)
    copied = [each for each in incoming.details.get("cc", []) if each != address]
    details = incoming.details | {"cc": copied, "via": message.details.get("via", message.address)}
    details = {name: value for name, value in details.items() if name not in ("named", "doubt")}
    with translation.override(settings.LANGUAGE_CODE):
        reason = _("Staff have said whom this mail is about.")
    return receive_again(message, replace(incoming, sender=address, for_staff=reason, details=details))


def read_again(message: ChannelMessage, *, writer: str = "") -> Incoming:
    with message.original.open("rb") as file:
        raw = file.read()
    try:
        mail = parse(raw)
    except Unreadable:
        name = hashlib.sha256(raw).hexdigest()
        unread = Incoming(id=name, sender=message.address, subject=message.subject, text="", original=raw)
        if kind_of(message.address) in ("", KnownSender.Kind.CUSTOMER):
            return unread
        return replace(unread, for_staff=not_clear_who(), details={"via": message.address})
    incoming = incoming_of(mail, origin_of(mail))
    return with_remarks_apart(replace(incoming, sender=writer or incoming.sender), mail)


def receive_again(old: ChannelMessage, incoming: Incoming) -> Conversation:
    """The old entry goes last, so that a crash loses nothing."""
    if not old.conversation_id:
        # Under its own ID it would make the mail a repeat.
        ChannelMessage.objects.filter(pk=old.pk).update(external_id=f"taken in {old.pk}")
    same = ChannelMessage.objects.filter(channel=EMAIL, address=incoming.sender, external_id=storable_id(incoming.id))
    same.filter(conversation=None).delete()
    receive(CHANNELS[EMAIL], incoming)
    if old.conversation_id:
        with transaction.atomic():
            untouched(old).delete()
    else:
        old.delete()
    return Conversation.objects.get(channel_messages__in=same)


def untouched(message: ChannelMessage) -> QuerySet[Conversation]:
    """Its conversation, locked, if that waits for staff and holds nothing but this mail."""
    conversation = Conversation.objects.filter(pk__in=[message.conversation_id])
    locked = conversation.select_for_update().filter(mode=Mode.STAFF).first()
    if not locked or locked.notes.exists() or Conversation.objects.merged_with(locked).count() > 1:
        return conversation.none()
    return conversation if locked.turns.exclude(author=Author.SYSTEM).count() == 1 else conversation.none()


@transaction.atomic
def say_what_it_is(address: str, kind: str) -> None:
    """It holds for later mail. Notices that are still waiting, in the inbox or for a look, are put away too."""
    KnownSender.objects.update_or_create(address=address, defaults={"kind": kind})
    if kind != KnownSender.Kind.NOTICES:
        return
    with translation.override(settings.LANGUAGE_CODE):
        reason = sends_notices(address)
    from_there = Q(details__via=address) | Q(address=address)
    for kept in ChannelMessage.objects.filter(from_there, channel=EMAIL, status=Status.SET_ASIDE):
        kept.details.setdefault("robot", reason)
        kept.save(update_fields=["details"])
    waiting = ChannelMessage.objects.filter(channel=EMAIL, details__via=address, conversation__mode=Mode.STAFF)
    for message in waiting.order_by("conversation"):
        conversation = untouched(message)
        if conversation.exists():
            message.conversation, message.status, message.reason = None, Status.SET_ASIDE, reason
            message.details["robot"] = reason
            message.save()
            conversation.delete()
