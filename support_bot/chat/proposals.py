"""The life of a proposal: offered, then confirmed, declined, replaced or left to expire.

Confirming begins a write (`orders.writes`), and `support_bot.chat.reporting` tells what becomes of it.
"""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes.base import Change, lock_customer
from orders.common.errors import NotFound, ShopError
from orders.models import Customer
from orders.terms import Terms
from orders.writes import writing
from support_bot.cards.parts import card_of_proposal
from support_bot.chat.actors import actor_behind, change_in, customer_as_actor
from support_bot.chat.reporting import nothing_changed, report, set_outcome
from support_bot.limits import count_for_the_minute
from support_bot.models import WEB, Author, ChannelMessage, Conversation, Identity, Proposal

Status = Proposal.Status
# Away from the chat page, an answer may lie unread for hours.
OPEN_ON_A_CHANNEL = timedelta(days=1)


def lock_for_proposing(conversation: Conversation) -> Customer:
    """Take, in the agreed order, the locks of every conversation in which a proposal may be replaced."""
    customer = lock_customer(conversation.customer_id)
    pending = Proposal.objects.filter(conversation__customer=customer, status=Status.PENDING).values("conversation")
    involved = Conversation.objects.filter(Q(pk=conversation.pk) | Q(pk__in=pending))
    list(involved.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return customer


def offer(
    conversation: Conversation,
    change: Change,
    terms: Terms,
    *,
    author: Author,
    text: str = "",
    staff: User | None = None,
    client_id: UUID | None = None,
) -> Proposal:
    """Show a proposal. The caller has called `lock_for_proposing`, and read the conversation since.

    One that `staff` offer is confirmed on their authority.
    """
    is_draft = conversation.keeps_from_the_page(author)
    same_kind = Proposal.objects.filter(tool=change.name, order_number=terms.order_number, status=Status.PENDING)
    if is_draft:  # It may never be shown, so it ends none that the customer has.
        same_kind = same_kind.filter(is_draft=True)
    for older in same_kind.filter(conversation__customer=conversation.customer_id):
        home = conversation if older.conversation_id == conversation.pk else older.conversation
        with translation.override(home.language):
            set_outcome(home, older, Status.SUPERSEDED, _("An earlier proposal was replaced by a newer one."))
    on_the_page = timedelta(minutes=settings.SUPPORT_PROPOSAL_MINUTES)
    proposal = conversation.actions.create(
        tool=change.name,
        order_number=terms.order_number,
        input=change.model_dump(mode="json", by_alias=True, round_trip=True),
        terms=terms.model_dump(mode="json"),
        is_draft=is_draft,
        expires_at=timezone.now() + (on_the_page if conversation.channel == WEB else OPEN_ON_A_CHANNEL),
    )
    conversation.add_turn(
        author, text, action=proposal, card=card_of_proposal(proposal), staff=staff, client_id=client_id
    )
    return proposal


@transaction.atomic
def propose_by_button(*, conversation: Conversation, change: Change) -> Proposal:
    terms = change.check(lock_for_proposing(conversation), actor=customer_as_actor(conversation.pk))
    locked = conversation.lock()
    count_for_the_minute("proposals", locked)
    locked.title = locked.title or str(change.label)
    with translation.override(locked.language):
        return offer(locked, change, terms, author=Author.SYSTEM)


def get_proposal(*, caller: Identity, pk: UUID) -> Proposal:
    try:
        return Proposal.objects.select_related("conversation").get(
            pk=pk, is_draft=False, conversation__in=Conversation.objects.on_the_page_of(caller)
        )
    except Proposal.DoesNotExist:
        raise NotFound(_("There is no such proposal.")) from None


@transaction.atomic
def decide_proposal(proposal: Proposal, *, confirm: bool) -> Proposal:
    """Record the outcome with the change itself, in one transaction. A repeat finds that outcome and returns it."""
    customer = lock_customer(proposal.conversation.customer_id)
    conversation = proposal.conversation.lock()
    proposal.refresh_from_db()
    if proposal.status != Status.PENDING:
        return proposal
    with translation.override(conversation.language):
        if proposal.expires_at <= timezone.now():
            expire(conversation, proposal)
        elif not confirm:
            set_outcome(conversation, proposal, Status.DECLINED, _("You declined. Nothing was changed."))
        else:
            apply_proposal(customer, conversation, proposal)
    return proposal


def apply_proposal(customer: Customer, conversation: Conversation, proposal: Proposal) -> None:
    """The caller holds the customer's lock and the conversation's, and adds no turn through its own copy afterwards."""
    try:
        with transaction.atomic():
            actor = actor_behind(proposal)
            decision = change_in(proposal, actor).decide(customer, Terms.model_validate(proposal.terms), actor)
            write = writing.begin(decision)
    except ShopError as refusal:
        set_outcome(conversation, proposal, Status.REFUSED, nothing_changed(str(refusal)))
        return
    proposal.write = write
    proposal.save(update_fields=["write"])
    report(write)
    proposal.refresh_from_db()


def expire(conversation: Conversation, proposal: Proposal) -> None:
    set_outcome(conversation, proposal, Status.EXPIRED, _("A proposal has expired. Nothing was changed."))


def expire_proposals() -> None:
    """It waits for no lock: an import can hold a customer's for a minute, and the sweeper has other work."""
    # On a channel, a proposal's time starts anew when it is sent.
    unsent = ChannelMessage.objects.filter(conversation=OuterRef("conversation"), status__in=ChannelMessage.STILL_TO_GO)
    lapsed = Proposal.objects.filter(~Exists(unsent), status=Status.PENDING, expires_at__lte=timezone.now())
    unlocked = Conversation.objects.select_for_update(no_key=True, skip_locked=True)
    for pk in set(lapsed.values_list("conversation", flat=True)[:100]):
        with transaction.atomic():
            for conversation in unlocked.filter(pk=pk):
                with translation.override(conversation.language):
                    for proposal in lapsed.filter(conversation=conversation):
                        expire(conversation, proposal)
