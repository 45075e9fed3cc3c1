"""Answers that wait for staff. A draft is a message whose turns have not reached the customer.

A channel is simply not sent them. The chat page reads turns by itself, so there they are marked, and the poll skips
them. A caller that passes `locked` holds the conversation's lock.
"""

from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Max, Min, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.chat.runs import unfinished_runs
from support_bot.chat.staff_mail import tell_staff_of_draft
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.chat.withdrawing import BY_STAFF, withdraw
from support_bot.models import WEB, Author, ChannelMessage, Conversation, Drafting

# Drafts for the chat page


def collect_drafts_for_the_page() -> None:
    is_answering = Exists(unfinished_runs().filter(conversation=OuterRef("pk")))
    written = Conversation.objects.filter(~is_answering, drafting=Drafting.WRITING)
    for pk in written.order_by("updated_at").values_list("pk", flat=True)[:100]:
        with transaction.atomic():
            locked = written.select_for_update(no_key=True, skip_locked=True).filter(pk=pk).first()
            if locked:
                collect(locked)


def collect(locked: Conversation) -> None:
    """All that the assistant has written since the last draft becomes the next."""
    # Asked again, as the statement that took the lock may not have seen a run that began just before.
    if unfinished_runs().filter(conversation=locked).exists():
        return
    earlier = locked.channel_messages.drafts().filter(channel=WEB).aggregate(seq=Max("last_seq", default=0))
    written = locked.turns.filter(is_draft=True, unsent=False, seq__gt=earlier["seq"])
    span = written.aggregate(first_seq=Min("seq"), last_seq=Max("seq"))
    if span["first_seq"]:
        locked.channel_messages.create(channel=WEB, external_id=uuid4().hex, status=ChannelMessage.Status.DRAFT, **span)
        tell_staff_of_draft()
    note_whether_one_waits(locked)


def note_whether_one_waits(locked: Conversation) -> None:
    """The conversation's own row says so, which spares every other message and every poll a query."""
    locked.drafting = Drafting.WAITING if locked.channel_messages.drafts().filter(channel=WEB).exists() else ""
    locked.save(update_fields=["drafting"])


def show_on_the_page(locked: Conversation, draft: ChannelMessage) -> None:
    """Its turns move to the end, as the page asks only for those after the last that it has polled past."""
    now, first_seq = timezone.now(), locked.last_seq + 1
    draft.open_proposals().update(is_draft=False, expires_at=now + timedelta(minutes=settings.SUPPORT_PROPOSAL_MINUTES))
    for turn in draft.turns().filter(unsent=False).exclude(text="", card__isnull=True):
        locked.last_seq += 1
        turn.seq, turn.created_at, turn.is_draft = locked.last_seq, now, False
        # Words then count as staff's answer, and follow a customer who has left. A card must not: a proposal that
        # staff offer is confirmed on their authority.
        turn.staff = None if turn.card else draft.decided_by
        turn.save()
    if locked.last_seq < first_seq:
        raise Refused(_("The message has no text."))
    draft.turns().update(unsent=True)  # Those that an edit has emptied.
    draft.status, draft.first_seq, draft.last_seq = ChannelMessage.Status.SENT, first_seq, locked.last_seq
    draft.save()
    if locked.drafting == Drafting.WAITING:
        note_whether_one_waits(locked)
    tell_customer_later(locked)


def discard_those_for_the_page(locked: Conversation, user: User) -> None:
    """Staff have no more use for them once they answer in their own words, or close the conversation."""
    if locked.drafting:
        collect(locked)
        for draft in locked.channel_messages.drafts().filter(channel=WEB):
            discard(locked, draft, user)


# Any draft


def discard(locked: Conversation, draft: ChannelMessage, user: User | None) -> None:
    draft.status, draft.decided_by = ChannelMessage.Status.DISCARDED, user
    draft.save(update_fields=["status", "decided_by"])
    draft.turns().exclude(author=Author.CUSTOMER).update(unsent=True)
    withdraw_proposals(locked, draft)
    if locked.drafting == Drafting.WAITING:
        note_whether_one_waits(locked)


def withdraw_proposals(locked: Conversation, draft: ChannelMessage) -> None:
    draft.turns().filter(action__isnull=False).update(unsent=True)
    withdraw(locked, draft.proposals(), BY_STAFF)
    retire_history(locked)


def retire_history(locked: Conversation) -> None:
    """A history cannot be edited. So after a turn in it has changed, the next run starts a new one from the turns."""
    latest = locked.model_messages.order_by("-history", "-pk").values("pk")[:1]
    locked.model_messages.filter(pk=Subquery(latest)).update(fingerprint="")


def reopen_questions(locked: Conversation) -> int | None:
    """Discard the open drafts, so that the next answers their questions too. Returns the `seq` of the first."""
    open_drafts = locked.channel_messages.filter(status=ChannelMessage.Status.DRAFT)
    if not open_drafts:
        return None
    for draft in open_drafts:
        discard(locked, draft, None)
    unanswered = locked.turns.filter(author=Author.CUSTOMER, seq__gt=dealt_with_to(locked)).values_list(
        "seq", flat=True
    )
    # After a hand-back, the last run began with a question from before that move.
    run_starts = locked.runs.order_by("-pk").values_list("first_seq", flat=True)
    return min([*unanswered[:1], *run_starts[:1]], default=None)


def dealt_with_to(locked: Conversation) -> int:
    """The `seq` of the last answer, of staff's last move (such as closing) or of the last draft they decided on."""
    is_answer = Q(author__in=[Author.ASSISTANT, Author.STAFF], unsent=False)
    turns = locked.turns.filter(is_answer | Q(moved_by__isnull=False)).aggregate(seq=Max("seq", default=0))
    decided = locked.channel_messages.filter(decided_by__isnull=False).aggregate(seq=Max("last_seq", default=0))
    return max(turns["seq"], decided["seq"])
