"""Writes a swap or a removal to an order's lines and sums."""

from decimal import Decimal

from orders.models import Line, Order
from orders.money import round_money
from orders.pricing import ZERO, added_tax, list_total, paid_totals
from orders.terms import Goods, Unit, as_billed


def rewrite_lines(order: Order, units: list[Unit], total: Decimal) -> None:
    """No line is ever deleted, as a line with no SKU is known by its position."""
    lines = list(order.lines.all())
    listed = sum(map(list_total, lines), ZERO)
    pin_totals(lines, paid_totals(order))
    for unit in as_billed(units):
        line = lines[unit.position]
        line.quantity -= 1
        if line.total is not None:
            line.total -= unit.old.charged or ZERO
        if unit.new:
            new_line = line_for(unit.new, instead_of=line)
            if line.quantity:
                lines.append(new_line)
            else:
                new_line.pk, lines[unit.position] = line.pk, new_line
    for line in lines:
        line.save()
    restate_sums(order, total, listed, sum(map(list_total, lines), ZERO))
    forget_counted_minimums(order)


def forget_counted_minimums(order: Order) -> None:
    """What the shop counted was for the old lines, so whether those minimums are met is no longer known."""
    for spend in order.minimum_spends or []:
        if spend.pop("counted", None):
            spend.pop("amount", None)
            order.save(update_fields=["minimum_spends"])


def pin_totals(lines: list[Line], totals: list[Decimal | None]) -> None:
    """Shares that are only worked out would shift between the lines as soon as one of them changes."""
    pairs = list(zip(lines, totals, strict=True))
    if any(paid not in (None, list_total(line)) for line, paid in pairs):
        for line, paid in pairs:
            line.total = paid


def line_for(goods: Goods, *, instead_of: Line) -> Line:
    return Line(
        order_id=instead_of.order_id,
        sku=goods.sku,
        name=goods.name,
        options=goods.options,
        quantity=1,
        unit_price=goods.price,
        total=goods.paid if instead_of.total is None else goods.charged,
        shipped_quantity=None if instead_of.shipped_quantity is None else 0,
    )


def restate_sums(order: Order, total: Decimal, old_listed: Decimal, new_listed: Decimal) -> None:
    """List prices, less the discount, plus shipping and any tax on top, still come to the total afterwards."""
    shipping, tax = order.shipping_fee or ZERO, added_tax(order)
    discount = order.discount or max(ZERO, old_listed + shipping + tax - order.total)
    if order.tax_included:
        if order.tax and order.total:
            order.tax = round_money(order.tax * total / order.total, order.currency)
        if discount:
            order.discount = max(ZERO, discount + (new_listed - old_listed) - (total - order.total))
    elif discount or tax:
        tax_less_discount = tax - discount + (total - order.total) - (new_listed - old_listed)
        if not discount:
            tax = ZERO
        elif order.total > shipping:
            tax = round_money(tax * (total - shipping) / (order.total - shipping), order.currency)
        tax = max(ZERO, tax, tax_less_discount)
        # A sum that the shop never gave stays absent while it is nothing.
        order.tax = tax or (None if order.tax is None else ZERO)
        order.discount = tax - tax_less_discount or (None if order.discount is None else ZERO)
    order.total = total
    order.save(update_fields=["total", "discount", "tax"])
