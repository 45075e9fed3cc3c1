"""A refund that staff type may be a slip, such as 540 for 54.00. One far above the items' worth is asked about."""

from collections.abc import Collection
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.changes.ledger import Ledger
from orders.changes.units import pick_units
from orders.common.errors import Refused
from orders.models import Order, Return
from orders.money import format_money
from orders.pricing import ZERO, paid_totals

# It decides only whether staff are asked again. Shipping and some goodwill on top of the items are everyday refunds.
TIMES_THE_WORTH = Decimal("1.5")


def doubt_about_return(request: Return, refund: Decimal, declined: Collection[int]) -> str:
    skus = [item["sku"] for position, item in enumerate(request.items) if position not in declined]
    return doubt(request.order, refund, paid_for(request, skus))


def doubt_about_refund(order: Order, refund: Decimal) -> str:
    """It names no items, so it is held against those that await a decision, or else against all."""
    waiting = order.returns.filter(status__in=Return.OPEN)
    prices = [price for request in waiting for price in paid_for(request, request.skus_taken())]
    return doubt(order, refund, prices or paid_totals(order))


def paid_for(request: Return, skus: list[str]) -> list[Decimal | None]:
    try:
        return [unit.old.charged for unit in pick_units(request.order, skus, before=request)]
    except Refused:  # The order no longer shows them.
        return [None]


def doubt(order: Order, refund: Decimal, prices: list[Decimal | None]) -> str:
    """Empty if there is none. A refund of more than is left is not asked about, as it is refused outright."""
    if not prices or None in prices or refund > Ledger(order).net:
        return ""
    worth = sum(filter(None, prices), ZERO)
    if refund <= worth * TIMES_THE_WORTH + (order.shipping_fee or ZERO):
        return ""
    message = _("%(amount)s is far more than the %(worth)s that was paid for the items. Check the amount.")
    return message % {"amount": format_money(refund, order.currency), "worth": format_money(worth, order.currency)}
