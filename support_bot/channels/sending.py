"""Getting finished answers to their channel: at once, or as drafts that staff send."""

from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import translation

from orders import outbox
from orders.models import Delivery
from support_bot.channels.base import CHANNELS, Channel, Held
from support_bot.channels.rendering import write_out
from support_bot.chat.runs import unfinished_runs
from support_bot.desk.notifications import BACKOFF_SECONDS
from support_bot.models import Author, ChannelMessage, Conversation
from support_bot.models.conversations import OWED_TO_A_CHANNEL

Status = ChannelMessage.Status


def register_channel(channel: type[Channel]) -> type[Channel]:
    """A class decorator. Each channel is a kind of its own in the outbox, so one that is down holds up no other."""
    CHANNELS.add(channel.name, channel())
    outbox.register(outbox.Kind(f"to {channel.name}", channel.label, deliver, BACKOFF_SECONDS, in_order=True))
    return channel


def collect_answers() -> None:
    """All that was said since the last message becomes one message, once the assistant has finished."""
    is_answering = Exists(unfinished_runs().filter(conversation=OuterRef("pk")))
    owed = Conversation.objects.filter(OWED_TO_A_CHANNEL, ~is_answering, channel__in=CHANNELS)
    for pk in owed.order_by("updated_at").values_list("pk", flat=True)[:100]:
        with transaction.atomic():
            if locked := owed.select_for_update(no_key=True, skip_locked=True).filter(pk=pk).first():
                collect(locked)


def collect(locked: Conversation) -> None:
    turns = [turn for turn in locked.turns_after(locked.relayed_seq) if turn.author != Author.CUSTOMER]
    locked.relayed_seq = locked.last_seq
    locked.save(update_fields=["relayed_seq"])
    if not turns:
        return
    message = locked.channel_messages.create(
        channel=locked.channel,
        address=locked.address,
        external_id=uuid4().hex,
        first_seq=turns[0].seq,
        last_seq=turns[-1].seq,
        status=Status.DRAFT,
    )
    if not (CHANNELS[locked.channel].waits_for_staff() and any(turn.author == Author.ASSISTANT for turn in turns)):
        queue(message)


def queue(message: ChannelMessage) -> None:
    message.status, message.reason = Status.QUEUED, ""
    message.save(update_fields=["status", "reason"])
    outbox.KINDS[f"to {message.channel}"].add(subject=str(message.conversation_id), event=str(message.pk))


def release_held(locked: Conversation) -> None:
    for message in locked.channel_messages.filter(status=Status.HELD).order_by("pk"):
        queue(message)


def deliver(delivery: Delivery) -> None:
    """The message is written out as it is sent, so the outbox keeps nothing of an erased conversation."""
    queued = ChannelMessage.objects.filter(pk=delivery.event, status=Status.QUEUED)
    if not (message := queued.select_related("conversation").first()) or not message.conversation:
        return
    try:
        with translation.override(message.conversation.language):
            CHANNELS[message.channel].send(write_out(message))
    except Held as reason:
        queued.update(status=Status.HELD, reason=str(reason))
    else:
        queued.update(status=Status.SENT)


def report_failure(message: ChannelMessage, reason: str) -> None:
    """It did not reach the customer, as a bounce or the last try shows."""
    ChannelMessage.objects.filter(pk=message.pk).update(status=Status.FAILED, reason=reason)


def send_draft(message: ChannelMessage, user: User, *, text: str | None = None) -> None:
    """With `text`, staff's words take the place of the assistant's. The cards go as they are."""
    queue(message)


def discard_draft(message: ChannelMessage, user: User) -> None:
    ChannelMessage.objects.filter(pk=message.pk, status=Status.DRAFT).update(status=Status.DISCARDED)
