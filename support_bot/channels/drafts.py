"""What becomes of a draft's turns when it is edited or discarded. Each caller holds the conversation's lock."""

from django.contrib.auth.models import User
from django.db.models import Max, Q
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.assistant.history import retire_history
from support_bot.channels.rendering import words_of
from support_bot.chat.withdrawing import BY_STAFF, withdraw
from support_bot.lib.markdown import render_links
from support_bot.models import Author, ChannelMessage, Conversation, Proposal, Turn


def worded_turns(draft: ChannelMessage) -> list[Turn]:
    """Those that an edit replaces: the assistant's words or, if it has none, the notice of the queue."""
    turns = draft.turns().filter(card__isnull=True, unsent=False).exclude(author=Author.CUSTOMER).exclude(text="")
    return list(turns.exclude(author=Author.SYSTEM) or turns)


def words_to_edit(draft: ChannelMessage) -> str:
    """As plain text, since that is what staff write."""
    return "\n\n".join(text for text, _html in map(words_of, worded_turns(draft)))


def is_an_edit(draft: ChannelMessage, text: str) -> bool:
    return text.split() != words_to_edit(draft).split()


def rewrite(locked: Conversation, draft: ChannelMessage, user: User, words: str) -> None:
    text = storable(words).strip()
    if not text:
        raise Refused(_("The message has no text."))
    ids = [turn.pk for turn in worded_turns(draft)]
    if not ids:
        raise Refused(_("This draft has only cards. Send it as it is, or write a reply."))
    Turn.objects.filter(pk__in=ids).update(text="", html="", flag="", flag_kind="")
    Turn.objects.filter(pk=ids[-1]).update(author=Author.STAFF, staff=user, text=text, html=render_links(text))
    locked.needed_person = True
    retire_history(locked)


def discard(locked: Conversation, draft: ChannelMessage, user: User | None) -> None:
    draft.status, draft.decided_by = ChannelMessage.Status.DISCARDED, user
    draft.save(update_fields=["status", "decided_by"])
    draft.turns().exclude(author=Author.CUSTOMER).update(unsent=True)
    withdraw_proposals(locked, draft)


def withdraw_proposals(locked: Conversation, draft: ChannelMessage) -> None:
    draft.turns().filter(action__isnull=False).update(unsent=True)
    withdraw(locked, draft.proposals(), BY_STAFF)
    retire_history(locked)


def offers_an_ended_proposal(locked: Conversation, draft: ChannelMessage) -> bool:
    """One that has ended since the draft was written, so that its words ask to confirm what has no link."""
    ended = draft.proposals().filter(status__in=Proposal.ENDED_UNANSWERED)
    return locked.turns.filter(action__in=ended, seq__gt=draft.last_seq).exists()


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
