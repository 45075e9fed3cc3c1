"""Staff change an order from a conversation. It becomes a proposal, and takes the same path as a customer's."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes import label_of
from orders.changes.base import Change
from orders.changes.refund_limit import require_within_limit
from orders.common.errors import Refused
from orders.models import Customer
from orders.store.exporting import digest
from orders.terms import Terms
from support_bot.chat.actors import actor_for
from support_bot.chat.handoff import lock_as
from support_bot.chat.proposals import apply_proposal, lock_for_proposing, offer
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.models import Author, Conversation, Proposal


def fingerprint(terms: Terms) -> str:
    return digest(terms.model_dump(mode="json"))


def customer_in(conversation: Conversation) -> Customer:
    if not conversation.customer:
        raise Refused(_("This person has not signed in. Share nothing about an order or an account until they have."))
    return conversation.customer


@transaction.atomic
def terms_for_staff(conversation: Conversation, user: User, change: Change) -> Terms:
    actor = actor_for(user, conversation.pk)
    terms = change.check(customer_in(lock_as(conversation, user)), actor=actor)
    require_within_limit(actor, terms)
    return terms


@transaction.atomic
def make_change(
    conversation: Conversation, user: User, change: Change, *, seen: str, client_id: UUID, apply_now: bool
) -> Proposal:
    """`seen` is the fingerprint of the terms that were shown. A repeated `client_id` returns the first proposal."""
    customer = lock_for_proposing(conversation)
    earlier = conversation.actions.filter(turns__client_id=client_id).first()
    if earlier:
        return earlier
    terms = terms_for_staff(conversation, user, change)
    if fingerprint(terms) != seen:
        raise Refused(_("The order, a price or a balance has changed since this was shown. Review it again."))
    locked = conversation.lock()
    locked.needed_person = True  # Even without taking over, or the dashboard would credit the assistant.
    with translation.override(locked.language):
        text = (
            _("A member of our team is making a change for you: %(change)s.")
            if apply_now
            else _("A member of our team has prepared a change for you to confirm: %(change)s.")
        ) % {"change": label_of(terms.change)}
        proposal = offer(locked, change, terms, author=Author.SYSTEM, text=text, staff=user, client_id=client_id)
        if apply_now:
            apply_proposal(customer, locked, proposal)
    if proposal.status == Proposal.Status.REFUSED:
        raise Refused(proposal.outcome)  # Rolls back, as the customer need not hear of what never happened.
    tell_customer_later(locked)
    return proposal
