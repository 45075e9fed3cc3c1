"""A receipt is a page of its own, so that it can be printed. A new tab has none of the widget's identity, and a mail
has none at all, so the page opens by a signed link that only the order's customer is given."""

from datetime import timedelta

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from orders.addresses import format_address
from orders.models import Order
from support_bot.cards import bill
from support_bot.cards.parts import day, facts
from support_bot.cards.receipts import money_facts, total_facts
from support_bot.channels.link_pages import PRIVATE, say

# The page's button opens its link at once, and a shared browser keeps it in its history.
FROM_THE_CHAT, FROM_A_MESSAGE = timedelta(minutes=5), timedelta(days=1)


def signer_for(order: Order) -> Signer:
    """A link ends if the order passes to another buyer, or the customer's address changes or is erased."""
    return Signer(salt=f"receipt {order.pk} {order.customer.pk} {order.customer.email}", sep=".")


def receipt_path(order: Order, *, lasts: timedelta) -> str:
    token = signer_for(order).sign(f"{(timezone.now() + lasts).timestamp():.0f}.{translation.get_language()}")
    return reverse("receipt-link", args=[order.pk, token])


@never_cache
@require_safe
def receipt_page(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    response = receipt_or_refusal(request, pk, token)
    for name, value in PRIVATE.items():
        response[name] = value
    return response


def receipt_or_refusal(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    advice = _("Ask us for the receipt again, and you will get a new link.")
    try:
        order = Order.objects.select_related("customer").prefetch_related("lines", "payments").get(pk=pk)
        ends, _dot, language = signer_for(order).unsign(token).partition(".")
    except (Order.DoesNotExist, BadSignature):
        return say(request, _("This link does not work"), advice, status=404)
    translation.activate(language)
    if int(ends) < timezone.now().timestamp():
        return say(request, _("This link has expired"), advice, status=410)
    about = facts(
        (_("Ordered on"), order.placed_at and day(order.placed_at)),
        (_("Customer"), order.customer.name),
        (_("Deliver to"), format_address(order.address)),
        (_("Status"), order.get_status_display()),
    )
    context = {
        "number": order.number,
        "about": about,
        "items": [bill.item(line, order) for line in order.lines.all() if line.quantity],
        "sums": [*facts(*bill.amounts(order, lists_all=True)), *total_facts(order)],
        "money": money_facts(order),
        "today": day(timezone.now()),
    }
    return render(request, "links/receipt.html", context)
