"""A link in a mailbox outlives the wish behind it. So it ends when its customer writes again, whatever they say."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from support_bot.chat.reporting import set_outcome
from support_bot.models import WEB, Author, ChannelMessage, Conversation, Proposal, Turn

BY_STAFF = gettext_noop("A proposal was withdrawn. Nothing was changed.")
WROTE_AGAIN = gettext_noop("You wrote again, so the link in our earlier message no longer works. Nothing was changed.")
CLOSED = gettext_noop("The conversation was closed, so our link no longer works. Nothing was changed.")
CAME_BACK = gettext_noop("Our link was quoted in a mail to us, so it no longer works. Nothing was changed.")


def withdraw(locked: Conversation, proposals: QuerySet[Proposal], outcome: str, *, by: User | None = None) -> None:
    with translation.override(locked.language):
        for proposal in proposals.filter(conversation=locked, status=Proposal.Status.PENDING).order_by("expires_at"):
            set_outcome(locked, proposal, Proposal.Status.WITHDRAWN, _(outcome), moved_by=by)


def end_links(locked: Conversation, outcome: str) -> None:
    """Also one that is about to be sent, but none in a draft or a held message, which may wait for days."""
    if locked.channel == WEB:
        withdraw(locked, locked.actions.filter(link_sent_at__isnull=False), outcome)
        return
    waiting = locked.channel_messages.filter(
        status__in=[ChannelMessage.Status.DRAFT, ChannelMessage.Status.HELD],
        first_seq__lte=OuterRef("seq"),
        last_seq__gte=OuterRef("seq"),
    )
    kept_back = locked.turns.filter(Exists(waiting), action__isnull=False).values("action")
    withdraw(locked, locked.actions.exclude(pk__in=kept_back), outcome)


def with_ended_links() -> QuerySet[Proposal]:
    """Those whose customer has written since, in any conversation. A new thread of mail starts another."""
    later = Q(created_at__gt=OuterRef("link_sent_at"))
    as_customer = Turn.objects.filter(
        later, author=Author.CUSTOMER, conversation__customer=OuterRef("conversation__customer")
    )
    # An address that has two accounts writes as a visitor.
    from_address = ChannelMessage.objects.filter(
        later, status=ChannelMessage.Status.RECEIVED, address=OuterRef("conversation__address")
    )
    linked = Proposal.objects.filter(status=Proposal.Status.PENDING, link_sent_at__isnull=False)
    return linked.filter(Exists(as_customer) | Exists(from_address))


def withdraw_ended_links() -> None:
    """Their pages already refuse them. This tells staff and the model. On the chat page the card itself stays."""
    ended = with_ended_links().exclude(conversation__channel=WEB)
    unlocked = Conversation.objects.select_for_update(no_key=True, skip_locked=True)
    for pk in set(ended.values_list("conversation", flat=True)[:100]):
        with transaction.atomic():
            for locked in unlocked.filter(pk=pk):
                withdraw(locked, ended, WROTE_AGAIN)
