"""What becomes of a draft's turns when it is edited. Each caller holds the conversation's lock."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.channels.rendering import words_of
from support_bot.chat.drafts import retire_history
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


def offers_an_ended_proposal(locked: Conversation, draft: ChannelMessage) -> bool:
    """One that has ended since the draft was written, so that its words ask to confirm what has no link."""
    ended = draft.proposals().filter(status__in=Proposal.ENDED_UNANSWERED)
    return locked.turns.filter(action__in=ended, seq__gt=draft.last_seq).exists()
