"""Picking single units out of an order's lines."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.changes.ledger import ZERO
from orders.changes.terms import Goods, Unit
from orders.errors import Refused
from orders.models import Line, Order, Return, Variant

MAX_UNITS = 100


def free_units(order: Order, *, before: Return | None = None) -> list[tuple[str, Line, int]]:
    """Each line with its reference and the number of its units that are in no return, or in none `before` this one."""
    taken = Counter(
        item["sku"]
        for entry in order.returns.all()
        if entry.status != Return.Status.REJECTED and (before is None or entry.pk < before.pk)
        for item in entry.items
    )
    free = []
    for reference, line in order.lines_by_reference():
        used = min(taken[reference], line.quantity)
        taken[reference] -= used
        free.append((reference, line, line.quantity - used))
    # If a return names an item that the lines no longer show, any of them may be the one already sent back.
    return [(reference, line, 0) for reference, line, _count in free] if taken.total() else free


def pick_units(order: Order, references: Iterable[str], *, before: Return | None = None) -> list[Unit]:
    lines, units = free_units(order, before=before), []
    left = [count for _reference, _line, count in lines]
    for wanted in references:
        positions = [n for n, (reference, _line, _count) in enumerate(lines) if reference == wanted]
        if not positions:
            raise Refused(_("Order %(number)s has no item %(sku)s.") % {"number": order.number, "sku": wanted})
        position = next((n for n in positions if left[n]), None)
        line = lines[positions[0] if position is None else position][1]
        if position is None:
            message = _("The order does not hold that many of %(name)s, apart from any already being sent back.")
            raise Refused(message % {"name": line.name})
        left[position] -= 1
        goods = Goods(sku=wanted, name=line.name, options=line.options, price=line.unit_price)
        units.append(Unit(position=position, old=goods))
    return units


def alternatives(order: Order, sku: str) -> list[Variant]:
    """The variants that a unit can be swapped for, its own included."""
    siblings = Variant.objects.filter(product__variants__sku=sku, available=True, currency__in=["", order.currency])
    return list(siblings.select_related("product"))


def replacement(order: Order, old: Goods, new_sku: str) -> Goods:
    if old.price is None:
        raise Refused(_("The price paid for %(name)s is not on record. Please ask for a person.") % {"name": old.name})
    variant = Variant.objects.select_related("product").filter(sku=new_sku, product__variants__sku=old.sku).first()
    if variant is None:
        message = _("%(sku)s is not a variant of %(name)s. An item can only be swapped within one product.")
        raise Refused(message % {"sku": new_sku, "name": old.name})
    if not variant.available:
        raise Refused(_("That variant of %(name)s is out of stock. Choose another.") % {"name": old.name})
    if variant.currency not in ("", order.currency):
        raise Refused(_("That variant of %(name)s is priced in another currency than the order.") % {"name": old.name})
    return Goods(sku=variant.sku, name=variant.product.name, options=variant.options, price=variant.price)


def price_difference(units: list[Unit]) -> Decimal:
    """New minus old. A unit with no replacement counts as handed back."""
    new = sum((unit.new.price or ZERO for unit in units if unit.new), ZERO)
    return new - sum(unit.old.price or ZERO for unit in units)
