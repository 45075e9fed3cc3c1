"""Staff decide a return or an exchange, and the customer is told."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes.after_delivery import decide_return
from orders.changes.base import Actor, lock_customer
from orders.changes.terms import Terms
from orders.models import Return
from orders.money import format_money
from orders.pricing import ZERO
from support_bot.chat.proposals import with_settlement
from support_bot.chat.return_cards import return_card
from support_bot.desk.notifications import tell_customer_later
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
    conversations = lock_customer(request.order.customer_id).conversations
    found = (
        conversations.filter(pk__in=[request.conversation_id]).first() or conversations.order_by("updated_at").last()
    )
    conversation: Conversation | None = found.lock() if found else None
    actor = Actor.staff(user.get_username(), found.pk if found else None)
    terms = decide_return(
        request.pk, accept=accept, settled=settled, actor=actor, refund=refund, reason=reason, declined=declined
    )
    if not conversation:
        return
    request.refresh_from_db()
    with translation.override(conversation.language):
        text = decision_in_words(request, terms, settled=settled)
        conversation.add_turn(Author.SYSTEM, text, card=return_card(request, terms), staff=user)
    tell_customer_later(conversation)


def decision_in_words(request: Return, terms: Terms, *, settled: bool) -> str:
    """It is whole without the card, as the e-mail and the model get only the words."""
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
    lines = [with_settlement(outcome, terms)]
    for movement in terms.movements:
        message = (
            _("Refund: %(amount)s · %(method)s") if movement.kind == "refund" else _("You pay: %(amount)s · %(method)s")
        )
        lines.append(
            message % {"amount": format_money(movement.amount or ZERO, terms.currency), "method": movement.method}
        )
    if terms.outstanding:
        lines.append(_("Still to pay: %(amount)s") % {"amount": format_money(terms.outstanding, terms.currency)})
    elif accepted and not settled and not terms.movements:
        lines.append(_("Nothing to pay or refund"))
    if terms.reason:
        lines.append(_("Note from the shop: %(note)s") % {"note": terms.reason})
    return "\n".join(lines)
