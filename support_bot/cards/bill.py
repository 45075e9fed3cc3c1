"""An order's lines and amounts as a card shows them. They add up to its total."""

from decimal import Decimal
from itertools import accumulate, takewhile
from typing import NotRequired, TypedDict

from django.utils.translation import gettext as _

from orders.common.text import describe_options
from orders.models import Line, Order
from orders.money import format_money
from orders.pricing import ZERO, added_tax, paid_totals

MAX_ITEMS = 30


class Item(TypedDict):
    name: str
    options: str
    quantity: int
    price: str  # For the whole quantity, or empty if the shop gave none.
    unit_price: NotRequired[str]  # Older cards lack it.
    paid: NotRequired[str]  # A sentence, if a discount or tax makes it differ from the price.
    shipped: NotRequired[str]  # A sentence, if only a part of the order has shipped.


def price_of(line: Line, order: Order) -> Decimal | None:
    """With tax included, a unit's price is rounded from its line's, so the units may not come to what was charged."""
    is_charged_as_listed = order.tax_included and not order.discount and line.total is not None
    return line.total if line.unit_price is None or is_charged_as_listed else line.unit_price * line.quantity


def discount_on(order: Order) -> Decimal:
    """For the same reason, it is then what lies between the prices shown and those paid."""
    lines = order.lines.all()
    if not order.tax_included or any(line.total is None for line in lines):
        return order.discount or ZERO
    return max(ZERO, sum(((price_of(line, order) or ZERO) - (line.total or ZERO) for line in lines), ZERO))


def shipping_progress(shipped: int, quantity: int) -> str:
    if not shipped:
        return _("Not shipped yet")
    if shipped == quantity:
        return _("Shipped")
    return _("%(shipped)d of %(quantity)d shipped") % {"shipped": shipped, "quantity": quantity}


def item(line: Line, order: Order) -> Item:
    costs = (price_of(line, order), line.unit_price)
    price, each = ("" if cost is None else format_money(cost, order.currency) for cost in costs)
    options = describe_options(line.options)
    return {"name": line.name, "options": options, "quantity": line.quantity, "price": price, "unit_price": each}


def items(order: Order) -> list[Item]:
    lines = [(line, paid) for line, paid in zip(order.lines.all(), paid_totals(order), strict=True) if line.quantity]
    partly_shipped = 0 < sum(order.units_shipped(line) for line, _paid in lines) < sum(x.quantity for x, _paid in lines)
    shown = []
    for line, paid in lines[:MAX_ITEMS]:
        entry = item(line, order)
        if paid is not None and paid != price_of(line, order):
            entry["paid"] = _("%(amount)s after any discount and tax") % {"amount": format_money(paid, order.currency)}
        if partly_shipped:
            entry["shipped"] = shipping_progress(order.units_shipped(line), line.quantity)
        shown.append(entry)
    return shown


def amount_moved(order: Order) -> Decimal:
    """A change of payment method is in the ledger as a payment, followed by as much refunded to other methods."""
    moved = Decimal(0)
    entries = [entry for entry in order.payments.all() if entry.made_here]
    for position, payment in enumerate(entries, 1):
        refunds = takewhile(lambda entry: entry.kind == "refund", entries[position:])
        sums = accumulate(refund.amount for refund in refunds if refund.method != payment.method)
        if payment.kind == "payment" and payment.amount in sums:
            moved += payment.amount
    return moved


def has_receipt(order: Order) -> bool:
    return any(entry.kind == "payment" for entry in order.payments.all())


def amounts(order: Order, *, lists_all: bool = False) -> list[tuple[str, str]]:
    """The rows between the items and the total. One that does not apply has no value."""

    def money(amount: Decimal | int | None) -> str:
        return format_money(Decimal(amount), order.currency) if amount else ""

    prices = [price_of(line, order) for line in order.lines.all() if line.quantity]
    unlisted, discount = [] if lists_all else prices[MAX_ITEMS:], -discount_on(order)
    no_fee = _("Pick-up") if order.pick_up else _("Free")
    rows = [
        (_("Discount"), money(discount)),
        (_("Shipping"), no_fee if order.shipping_fee == 0 else money(order.shipping_fee)),
        (_("Tax"), money(added_tax(order))),
    ]
    if unlisted:
        cost = "—" if None in unlisted else format_money(sum(filter(None, unlisted), Decimal(0)), order.currency)
        rows.insert(0, (_("More items (%(count)d)") % {"count": len(unlisted)}, cost))
    if prices and None not in prices:
        # The shop has not said what this is, so the label does not guess.
        rest = order.total - sum(filter(None, [*prices, discount, order.shipping_fee, added_tax(order)]))
        rows.append((_("Other charges") if rest > 0 else _("Other reductions"), money(rest)))
    return rows


def included_tax(order: Order) -> tuple[str, str]:
    """The row below the total, since it is a part of the rows above."""
    return _("Includes tax of"), format_money(order.tax, order.currency) if order.tax_included and order.tax else ""
