"""What becomes of a draft's turns when staff edit or discard it. Each caller holds the conversation's lock."""

from django.contrib.auth.models import User
from django.utils import translation
from django.utils.translation import gettext as _

from orders.errors import Refused
from orders.text import storable
from support_bot.assistant.model_log import retire_history
from support_bot.channels.prose import plain_text, standing_alone
from support_bot.chat.proposals import close_proposal
from support_bot.lib.markdown import render_links, render_markdown
from support_bot.models import Author, ChannelMessage, Conversation, Proposal, Turn


def worded_turns(draft: ChannelMessage) -> list[Turn]:
    """Those that an edit replaces: the assistant's words or, if it has none, the notice of the queue."""
    turns = draft.turns().filter(card__isnull=True, unsent=False).exclude(author=Author.CUSTOMER).exclude(text="")
    return list(turns.exclude(author=Author.SYSTEM) or turns)


def as_staffs_words(markdown: str) -> str:
    """Staff begin from the assistant's Markdown, but a turn of theirs is plain text."""
    return plain_text(standing_alone(render_markdown(storable(markdown))))


def is_an_edit(draft: ChannelMessage, text: str) -> bool:
    current = "\n\n".join(turn.text for turn in worded_turns(draft))
    return current.split() not in (text.split(), as_staffs_words(text).split())


def rewrite(locked: Conversation, draft: ChannelMessage, user: User, markdown: str) -> None:
    if not (text := as_staffs_words(markdown)):
        raise Refused(_("The message has no text."))
    if not (ids := [turn.pk for turn in worded_turns(draft)]):
        raise Refused(_("This draft has only cards. Send it as it is, or write a reply."))
    Turn.objects.filter(pk__in=ids).update(text="", html="", flag="")
    Turn.objects.filter(pk=ids[-1]).update(author=Author.STAFF, staff=user, text=text, html=render_links(text))
    locked.needed_person = True
    retire_history(locked)


def discard(locked: Conversation, draft: ChannelMessage, user: User | None) -> None:
    draft.status, draft.decided_by = ChannelMessage.Status.DISCARDED, user
    draft.save(update_fields=["status", "decided_by"])
    draft.turns().exclude(author=Author.CUSTOMER).update(unsent=True)
    with translation.override(locked.language):
        for proposal in draft.open_proposals():
            close_proposal(locked, proposal, Proposal.Status.SUPERSEDED, _("A proposal was withdrawn."))
    retire_history(locked)
