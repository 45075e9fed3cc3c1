"""What becomes of a draft's turns when staff edit or discard it. Each caller holds the conversation's lock."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from orders.errors import Refused
from orders.text import storable
from support_bot.assistant.model_log import retire_history
from support_bot.chat.proposals import close_proposal
from support_bot.lib.markdown import render_markdown
from support_bot.models import Author, ChannelMessage, Conversation, Proposal, Turn


def worded_turns(draft: ChannelMessage) -> QuerySet[Turn]:
    return draft.turns().filter(card__isnull=True, unsent=False).exclude(author=Author.CUSTOMER).exclude(text="")


def is_an_edit(draft: ChannelMessage, text: str) -> bool:
    """A browser changes line ends."""
    return text.split() != " ".join(turn.text for turn in worded_turns(draft)).split()


def rewrite(locked: Conversation, draft: ChannelMessage, user: User, text: str) -> None:
    if not (text := storable(text).replace("\r\n", "\n").strip()):
        raise Refused(_("The message has no text."))
    if not (last := worded_turns(draft).last()):
        raise Refused(_("This draft has only cards. Send it as it is, or write a reply."))
    worded_turns(draft).update(text="", html="", flag="")
    # As Markdown, since staff began from the assistant's.
    draft.turns().filter(pk=last.pk).update(author=Author.STAFF, staff=user, text=text, html=render_markdown(text))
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
