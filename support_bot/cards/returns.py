"""What a customer is shown and told of a return or an exchange."""

from collections import Counter

from django.conf import settings
from django.utils.translation import gettext as _

from orders.models import Return
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Terms
from support_bot.cards.parts import Card, facts
from support_bot.models import Article

# The page colours a state by the codes of proposals.
CODES = {"requested": "pending", "accepted": "done", "rejected": "refused"}


def return_card(request: Return, terms: Terms) -> Card:
    """`terms` are those of the request or, once it is decided, those of staff's answer."""
    note = "" if request.status == Return.Status.REQUESTED else terms.reason
    rows = terms.model_copy(update={"reason": request.reason}).describe()
    card: Card = {
        "kind": "receipt",
        "return_id": request.pk,
        "title": f"{request.get_kind_display()} · {terms.order_number}",
        "status": {"code": CODES[request.status], "label": str(request.get_status_display())},
        "facts": facts(*rows, (_("Note from the shop"), note)),
    }
    instructions = settings.SUPPORT_RETURN_INSTRUCTIONS
    if request.status != Return.Status.ACCEPTED or not instructions:
        return card
    article = Article.objects.filter(slug=instructions).first()
    if article:
        label = _("How to send it back: %(instructions)s") % {"instructions": article.title}
        return card | {"links": [{"label": label, "url": article.get_absolute_url()}]}
    return card | {"hint": _("How to send it back: %(instructions)s") % {"instructions": instructions}}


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


def amounts_in_words(request: Return, terms: Terms) -> list[str]:
    """What a decision has written to the ledger, or left to pay."""
    messages = {"refund": _("Refund: %(amount)s · %(method)s"), "payment": _("You pay: %(amount)s · %(method)s")}
    lines = []
    for movement in terms.movements:
        amount = format_money(movement.amount or ZERO, terms.currency)
        lines.append(messages[movement.kind] % {"amount": amount, "method": movement.method})
    if terms.outstanding:
        lines.append(_("Still to pay: %(amount)s") % {"amount": format_money(terms.outstanding, terms.currency)})
    elif request.status == Return.Status.ACCEPTED and not terms.settled_by and not terms.movements:
        lines.append(_("Nothing to pay or refund"))
    return lines
