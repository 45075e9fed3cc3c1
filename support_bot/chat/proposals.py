"""The life of a proposal: offered, then confirmed, declined, replaced or left to expire."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes import CHANGES
from orders.changes.base import Actor, Change, lock_customer
from orders.changes.terms import Terms
from orders.errors import NotFound, ShopError
from orders.models import Customer
from support_bot.chat.cards import order_card, proposal_card
from support_bot.chat.conversations import Caller
from support_bot.chat.limits import count_for_the_minute
from support_bot.models import Action, Author, Conversation

Status = Action.Status


def lock_for_proposing(conversation: Conversation) -> Customer:
    """Take, in the agreed order, the locks of every conversation in which a proposal may be replaced."""
    customer = lock_customer(conversation.customer_id)
    pending = Action.objects.filter(conversation__customer=customer, status=Status.PENDING).values("conversation")
    involved = Conversation.objects.filter(Q(pk=conversation.pk) | Q(pk__in=pending))
    list(involved.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return customer


def offer(conversation: Conversation, change: Change, terms: Terms, *, author: Author) -> Action:
    """Show a proposal. The caller has called `lock_for_proposing`, and read the conversation since."""
    same_kind = Action.objects.filter(tool=change.name, order_number=terms.order_number, status=Status.PENDING)
    for older in same_kind.filter(conversation__customer=conversation.customer_id):
        home = conversation if older.conversation_id == conversation.pk else older.conversation
        with translation.override(home.language):
            settle(home, older, Status.SUPERSEDED, _("An earlier proposal was replaced by a newer one."))
    action = conversation.actions.create(
        tool=change.name,
        order_number=terms.order_number,
        input=change.model_dump(mode="json"),
        terms=terms.model_dump(mode="json"),
        expires_at=timezone.now() + timedelta(minutes=settings.SUPPORT_PROPOSAL_MINUTES),
    )
    conversation.add_turn(author, action=action, card=proposal_card(action))
    return action


@transaction.atomic
def propose_by_button(*, conversation: Conversation, change: Change) -> Action:
    terms = change.check(lock_for_proposing(conversation))
    locked = conversation.lock()
    count_for_the_minute("proposals", locked)
    locked.title = locked.title or str(change.label)
    with translation.override(locked.language):
        return offer(locked, change, terms, author=Author.SYSTEM)


def get_action(*, caller: Caller, pk: UUID) -> Action:
    try:
        return Action.objects.select_related("conversation").get(pk=pk, conversation__in=caller.conversations)
    except Action.DoesNotExist:
        raise NotFound(_("There is no such proposal.")) from None


@transaction.atomic
def decide(action: Action, *, confirm: bool) -> Action:
    """Record the outcome with the change itself, in one transaction. A repeat finds that outcome and returns it."""
    customer = lock_customer(action.conversation.customer_id)
    conversation = action.conversation.lock()
    action.refresh_from_db()
    if action.status != Status.PENDING:
        return action
    with translation.override(conversation.language):
        if action.expires_at <= timezone.now():
            expire(conversation, action)
        elif confirm:
            carry_out(customer, conversation, action)
        else:
            settle(conversation, action, Status.DECLINED, _("You declined. Nothing was changed."))
    return action


def carry_out(customer: Customer, conversation: Conversation, action: Action) -> None:
    change, terms = CHANGES[action.tool].model_validate(action.input), Terms.model_validate(action.terms)
    try:
        with transaction.atomic():
            change.apply(customer, terms, Actor("customer", conversation.pk))
    except ShopError as refusal:
        settle(conversation, action, Status.REFUSED, _("Nothing was changed. %(reason)s") % {"reason": refusal})
        return
    if terms.order_number:
        conversation.add_turn(Author.SYSTEM, card=order_card(customer.orders.get(number=terms.order_number)))
    outcome = str(change.done) % {"number": terms.order_number}
    settle(conversation, action, Status.DONE, with_settlement(outcome, terms))


def with_settlement(outcome: str, terms: Terms) -> str:
    """No real money moves here, and the words must not claim more."""
    if terms.needs_review or not terms.movements:
        return outcome
    return _("%(outcome)s The amounts shown are recorded for the shop to settle.") % {"outcome": outcome}


def settle(conversation: Conversation, action: Action, status: Status, outcome: str) -> None:
    action.status, action.outcome = status, outcome
    action.save(update_fields=["status", "outcome"])
    conversation.add_turn(Author.SYSTEM, outcome, action=action, card=proposal_card(action))


def expire(conversation: Conversation, action: Action) -> None:
    settle(conversation, action, Status.EXPIRED, _("A proposal has expired. Nothing was changed."))


def expire_proposals() -> None:
    """It waits for no lock: an import can hold a customer's for a minute, and the sweeper has other work."""
    lapsed = Action.objects.filter(status=Status.PENDING, expires_at__lte=timezone.now())
    unlocked = Conversation.objects.select_for_update(no_key=True, skip_locked=True)
    for pk in set(lapsed.values_list("conversation", flat=True)[:100]):
        with transaction.atomic():
            if conversation := unlocked.filter(pk=pk).first():
                with translation.override(conversation.language):
                    for action in lapsed.filter(conversation=conversation):
                        expire(conversation, action)
