"""Staff decide a return or an exchange, and the customer is told."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes.after_delivery import decide_return, terms_of_review
from orders.changes.base import lock_customer
from orders.changes.refund_limit import require_within_limit
from orders.models import Return
from orders.money import format_money
from orders.pricing import ZERO
from orders.shops import connected_shop
from orders.shops.storing.merge import ON_DECIDED_IN_THE_SHOP
from orders.terms import Terms
from orders.writes import writing
from orders.writes.outcomes import tell_listeners
from support_bot.cards.returns import return_card
from support_bot.chat.actors import actor_for
from support_bot.chat.notifications import tell_customer_later
from support_bot.chat.proposals import with_settlement
from support_bot.models import Author, Conversation


@transaction.atomic
def review_return(
    request: Return,
    *,
    accept: bool,
    settled: bool = False,
    user: User,
    refund: Decimal | None = None,
    reason: str = "",
    declined: Collection[int] = (),
) -> None:
    conversation = conversation_about(lock_customer(request.order.customer_id).pk, request.conversation_id)
    actor = actor_for(user, conversation.pk if conversation else None)
    fresh = Return.objects.get(pk=request.pk)
    terms = terms_of_review(fresh, accept=accept, settled=settled, refund=refund, reason=reason, declined=declined)
    require_within_limit(actor, terms)
    if connected_shop():
        tell_listeners(writing.begin_review(fresh, terms, accept=accept, actor=actor, declined=declined))
        return
    terms = decide_return(
        request.pk, accept=accept, settled=settled, actor=actor, refund=refund, reason=reason, declined=declined
    )
    if not conversation:
        return
    request.refresh_from_db()
    with translation.override(conversation.language):
        text = decision_in_words(request, terms)
        conversation.add_turn(Author.SYSTEM, text, card=return_card(request, terms), staff=user)
    tell_customer_later(conversation)


@transaction.atomic
def report_decided_in_the_shop(request: Return) -> None:
    """Only to the customer who asked here. The order may have been given to another buyer since."""
    if not request.conversation_id:
        return
    asked_here = Return.objects.filter(pk=request.pk, conversation_id=request.conversation_id)
    customer = lock_customer(request.order.customer_id)
    if not asked_here.exists() or not (conversation := conversation_about(customer.pk, request.conversation_id)):
        return
    terms = Terms(change=f"request_{request.kind}", order_number=request.order.number, currency=request.order.currency)
    with translation.override(conversation.language):
        conversation.add_turn(Author.SYSTEM, verdict_in_words(request, terms), card=return_card(request, terms))
    tell_customer_later(conversation)


def conversation_about(customer_id: str, pk: UUID | None) -> Conversation | None:
    """Locked. If that one has been erased, the customer's latest, if any. The caller holds the customer's lock."""
    conversations = Conversation.objects.select_for_update(no_key=True).filter(customer=customer_id)
    return conversations.filter(pk__in=[pk]).first() or conversations.order_by("updated_at").last()


def verdict_in_words(request: Return, terms: Terms) -> str:
    accepted = request.status == Return.Status.ACCEPTED
    outcome = {
        (True, "return"): _("Your return for order %(number)s is accepted."),
        (True, "exchange"): _("Your exchange for order %(number)s is accepted."),
        (False, "return"): _("Sorry, your return for order %(number)s was not accepted."),
        (False, "exchange"): _("Sorry, your exchange for order %(number)s was not accepted."),
    }[accepted, request.kind] % {"number": terms.order_number}
    if accepted and terms.declined:
        names = ", ".join(f"{name} × {n}" for name, n in Counter(goods.name for goods in terms.declined).items())
        message = _("Your return for order %(number)s is accepted in part. Not accepted: %(items)s.")
        outcome = message % {"number": terms.order_number, "items": names}
    return outcome


def note_in_words(terms: Terms) -> list[str]:
    return [_("Note from the shop: %(note)s") % {"note": terms.reason}] if terms.reason else []


def decision_in_words(request: Return, terms: Terms) -> str:
    """It is whole without the card, as the e-mail and the model get only the words."""
    lines = [with_settlement(verdict_in_words(request, terms), terms)]
    for movement in terms.movements:
        message = (
            _("Refund: %(amount)s · %(method)s") if movement.kind == "refund" else _("You pay: %(amount)s · %(method)s")
        )
        lines.append(
            message % {"amount": format_money(movement.amount or ZERO, terms.currency), "method": movement.method}
        )
    if terms.outstanding:
        lines.append(_("Still to pay: %(amount)s") % {"amount": format_money(terms.outstanding, terms.currency)})
    elif request.status == Return.Status.ACCEPTED and not terms.settled_by and not terms.movements:
        lines.append(_("Nothing to pay or refund"))
    return "\n".join([*lines, *note_in_words(terms)])


ON_DECIDED_IN_THE_SHOP.append(report_decided_in_the_shop)
