"""Staff's answers to someone who has left the chat page. They go out as the channel's messages, like any other."""

from itertools import groupby
from uuid import uuid4

from django.db import transaction
from django.db.models import Max, Q
from django.utils.translation import gettext_lazy

from orders.models import Delivery
from orders.outbox import Kind, register
from support_bot import limits
from support_bot.channels.sending import queue
from support_bot.chat.unseen_answers import UNSEEN_ANSWERS
from support_bot.mail import BACKOFF_SECONDS, can_mail
from support_bot.models import EMAIL, WEB, Author, ChannelMessage, Conversation, Turn
from support_bot.models.conversations import FROM_THE_SHOP

Status = ChannelMessage.Status
# For an hour. Anyone can become a visitor and leave somebody else's address.
MAILS_TO_AN_UNPROVEN_INBOX = 5


@transaction.atomic
def mail_unseen_answers(delivery: Delivery) -> None:
    locked = Conversation.objects.select_for_update(no_key=True).filter(pk=delivery.subject).first()
    if not (locked and locked.address_when_away and can_mail()):
        return
    from_the_shop = seqs_from_the_shop(locked)
    # The assistant's words never go along unapproved, as a visitor could have it write their own text to a stranger.
    for _is_the_assistants, turns in groupby(unseen_turns(locked), lambda turn: turn.author == Author.ASSISTANT):
        answers = [turn for turn in turns if turn.seq in from_the_shop]
        if answers:
            mail(locked, first_seq=answers[0].seq, last_seq=answers[-1].seq)


def unseen_turns(locked: Conversation) -> list[Turn]:
    """Those that this address has not been sent. So one that was corrected gets what the wrong one got."""
    messages = locked.channel_messages.filter(channel=EMAIL, address=locked.address_when_away)
    replies = messages.filter(status=Status.RECEIVED, first_seq__gt=locked.seen_seq)
    # Once they have replied by e-mail, the channel is sent all that follows.
    first_reply = replies.order_by("pk").first() if locked.channel != WEB else None
    end = first_reply.first_seq if first_reply else locked.last_seq + 1
    mailed = messages.exclude(status=Status.RECEIVED).filter(last_seq__lt=end)
    mailed_to = mailed.aggregate(seq=Max("last_seq", default=0))["seq"]
    return list(locked.turns.filter(seq__gt=max(locked.seen_seq, mailed_to), seq__lt=end))


def seqs_from_the_shop(locked: Conversation) -> set[int]:
    """With the outcome of a change that staff made or offered."""
    staffs_own = locked.turns.filter(staff__isnull=False).values("action")
    outcomes = Q(action__in=staffs_own, author=Author.SYSTEM) & ~Q(text="")
    return set(locked.turns.filter(FROM_THE_SHOP | outcomes).values_list("seq", flat=True))


def mail(locked: Conversation, *, first_seq: int, last_seq: int) -> None:
    address = locked.address_when_away
    if locked.visitor_id:
        # Past the limit this raises, and the outbox tries again later.
        limits.count("answers", limits.inbox_of(address), limit=MAILS_TO_AN_UNPROVEN_INBOX, seconds=3600)
    message = locked.channel_messages.create(
        channel=EMAIL,
        address=address,
        external_id=uuid4().hex,
        first_seq=first_seq,
        last_seq=last_seq,
        status=Status.QUEUED,
    )
    queue(locked, message)


register(Kind(UNSEEN_ANSWERS, gettext_lazy("E-mail to a customer"), mail_unseen_answers, BACKOFF_SECONDS))
