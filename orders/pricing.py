"""What a customer paid for each line and unit, after discounts and with tax. Shares always add up exactly."""

from decimal import Decimal
from itertools import accumulate, pairwise

from orders.models import Line, Order
from orders.money import round_money

ZERO = Decimal("0.00")


def list_total(line: Line) -> Decimal:
    return (line.unit_price or ZERO) * line.quantity


def added_tax(order: Order) -> Decimal:
    """The tax that came on top of the list prices."""
    return ZERO if order.tax_included else order.tax or ZERO


def portion(amount: Decimal, part: Decimal | int, whole: Decimal | int, currency: str) -> Decimal:
    """A share is the difference of two of these, so that no coin is lost or made by rounding."""
    if not part:
        return ZERO
    return amount if part >= whole else min(amount, round_money(amount * part / whole, currency))


def paid_totals(order: Order) -> list[Decimal | None]:
    """One for each line. Those with no total share what the goods cost; one with no price at all stays unknown."""
    lines = list(order.lines.all())
    weights = [list_total(line) if line.total is None else ZERO for line in lines]
    listed, given = sum(weights, ZERO), sum(line.total or ZERO for line in lines)
    goods = max(ZERO, min(listed + added_tax(order), order.total - (order.shipping_fee or ZERO) - given))
    marks = [portion(goods, so_far, listed, order.currency) for so_far in accumulate(weights, initial=ZERO)]
    return [
        end - start if line.total is None and line.unit_price is not None else line.total
        for line, (start, end) in zip(lines, pairwise(marks), strict=True)
    ]


def unit_share(total: Decimal, number: int, quantity: int, currency: str) -> Decimal:
    """What was paid for a line's `number`th unit, counted from 1."""
    return portion(total, number, quantity, currency) - portion(total, number - 1, quantity, currency)


def total_without(total: Decimal, count: int, quantity: int, refunded: int, currency: str) -> Decimal:
    """A line's total once `count` units have left it. Its first `refunded` units must keep the shares that they got."""
    settled = portion(total, refunded, quantity, currency)
    rest = total + settled - portion(total, refunded + count, quantity, currency)
    for _attempt in range(quantity):
        drift = settled - portion(rest, refunded, quantity - count, currency)
        if not drift:
            break
        rest += drift
    return rest


def swap_price(amount: Decimal, old_regular: Decimal, new_regular: Decimal, currency: str) -> Decimal | None:
    """What a unit's price becomes with another variant. Only their ratio counts, as the order's own prices may have
    had a sale or another country's tax in them. `None` if the old variant is free today, and so gives no ratio."""
    if new_regular == old_regular:
        return amount
    return round_money(amount * new_regular / old_regular, currency) if old_regular else None
