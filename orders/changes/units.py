"""Picking single units out of an order's lines."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.changes.rebates import line_rebates
from orders.common.errors import Refused
from orders.models import Line, Order, Return, Variant
from orders.pricing import ZERO, paid_totals, portion, swap_price, total_without, unit_share
from orders.selectors import offered_variants
from orders.terms import Goods, Unit

MAX_UNITS = 100


def units_in(order: Order, returns: Iterable[Return]) -> list[int]:
    """How many of each line's units these returns hold."""
    taken = Counter(sku for entry in returns for sku in entry.skus_taken())
    counts = []
    for (reference, _line), returnable in zip(order.lines_by_reference(), returnable_units(order), strict=True):
        counts.append(min(taken[reference], returnable))
        taken[reference] -= counts[-1]
    # If a return names an item that the lines no longer show, any of them may be the one already sent back.
    return returnable_units(order) if taken.total() else counts


def returnable_units(order: Order) -> list[int]:
    """Those that have shipped. The shop may report a return before any shipment, and then it can be of any unit."""
    shipped = [order.units_shipped(line) for line in order.lines.all()]
    return shipped if any(shipped) else [line.quantity for line in order.lines.all()]


def accepted_returns(order: Order, *, but: Return | None = None) -> list[Return]:
    return [entry for entry in order.returns.all() if entry.status == Return.Status.ACCEPTED and entry != but]


def was_turned_down(order: Order, units: list[Unit]) -> bool:
    """Whether staff have refused a request about one of these items. Asking another way must not overrule them."""
    refused = {sku for entry in order.returns.all() for sku in entry.skus_turned_down()}
    return any(unit.old.sku in refused for unit in units)


def shipping_lost(order: Order, problem: str, units: int) -> Decimal:
    """What was charged beside the items, if none of them came. No record gives one parcel's share of it."""
    totals = paid_totals(order)
    is_whole = units == sum(line.quantity for line in order.lines.all() if not line.digital)
    if problem != Return.Problem.NOT_RECEIVED or not is_whole or None in totals:
        return ZERO
    return max(ZERO, order.total - sum(filter(None, totals)))


def worth_sent_back(order: Order) -> Decimal:
    """The paid price of the units in accepted returns and refunded problems, and what accepted exchanges saved."""
    accepted = accepted_returns(order)
    reports = [entry for entry in accepted if entry.remedy == Return.Remedy.REFUND]
    counts = units_in(order, [entry for entry in accepted if entry.kind == Return.Kind.RETURN] + reports)
    returned, lines = ZERO, zip(order.lines.all(), paid_totals(order), line_rebates(order), counts, strict=True)
    for line, total, rebate, count in lines:
        returned += portion(total or ZERO, count, line.quantity, order.currency)
        returned -= portion(rebate, count, line.quantity, order.currency)
    returned += sum(shipping_lost(order, entry.problem, len(entry.skus_taken())) for entry in reports)
    exchanges = [entry for entry in accepted if entry.kind == Return.Kind.EXCHANGE]
    return returned - sum(min(ZERO, entry.price_difference or ZERO) for entry in exchanges)


def free_units(order: Order, *, before: Return | None = None, unshipped: bool = False) -> list[tuple[str, Line, int]]:
    """Each line with its reference and the number of its units that can be sent back, or that are still `unshipped`.

    `before` is a request that is being accepted. Only accepted ones count against it, as the rest may yet be rejected.
    """
    taken = units_in(order, accepted_returns(order, but=before) if before else order.returns.all())
    free = []
    lines = zip(order.lines_by_reference(), taken, returnable_units(order), strict=True)
    for (reference, line), used, returnable in lines:
        count = line.quantity - max(used, order.units_shipped(line)) if unshipped else returnable - used
        # What was downloaded cannot be handed back, though staff may accept a request that the shop has taken.
        free.append((reference, line, 0 if line.digital and not before else count))
    return free


def pick_units(
    order: Order, references: Iterable[str], *, before: Return | None = None, unshipped: bool = False
) -> list[Unit]:
    """Each with its own share of what was paid for its line."""
    lines, totals, units = free_units(order, before=before, unshipped=unshipped), paid_totals(order), []
    earlier = units_in(order, accepted_returns(order, but=before) if before or unshipped else order.returns.all())
    picked, rebates = [0] * len(lines), line_rebates(order)
    for wanted in references:
        positions = [n for n, (reference, _line, _count) in enumerate(lines) if reference == wanted]
        if not positions:
            raise Refused(_("Order %(number)s has no item %(sku)s.") % {"number": order.number, "sku": wanted})
        position = next((n for n in positions if picked[n] < lines[n][2]), None)
        if position is None:
            raise Refused(why_no_unit(order, lines[positions[0]][1], unshipped=unshipped))
        picked[position] += 1
        line, total = lines[position][1], totals[position]
        goods = Goods(sku=wanted, name=line.name, options=line.options, price=line.unit_price)
        number = earlier[position] + picked[position]
        if total is not None and unshipped:
            without_others, without_this = (
                total_without(total, count, line.quantity, earlier[position], order.currency)
                for count in (picked[position] - 1, picked[position])
            )
            goods = goods.charged_at(without_others - without_this)
        elif total is not None:
            goods = goods.charged_at(unit_share(total, number, line.quantity, order.currency))
        goods = goods.less_rebate(unit_share(rebates[position], number, line.quantity, order.currency))
        units.append(Unit(position=position, old=goods))
    return units


def why_no_unit(order: Order, line: Line, *, unshipped: bool) -> str:
    return only_staff_refund(line) if line.digital else too_many(order, unshipped) % {"name": line.name}


def only_staff_refund(digital: Line) -> str:
    return _("%(name)s is digital, so only staff can refund it.") % {"name": digital.name}


def too_many(order: Order, unshipped: bool) -> str:
    if not order.is_partly_shipped():
        return _("The order does not hold that many of %(name)s, apart from any already in a return or a report.")
    if unshipped:
        return _("Not that many of %(name)s are still waiting to ship. You can return the others after delivery.")
    return _("Not that many of %(name)s have shipped, apart from any already in a return or a report.")


def wholly_digital(order: Order) -> str | None:
    """Why an order with nothing to ship allows no change of its items."""
    lines = [line for line in order.lines.all() if line.quantity]
    return only_staff_refund(lines[0]) if lines and all(line.digital for line in lines) else None


def require_price(goods: Goods, price: Decimal | None) -> Decimal:
    if price is None:
        message = _("The price paid for %(name)s is not on record. Please ask for a person.")
        raise Refused(message % {"name": goods.name})
    return price


def alternatives(order: Order, sku: str) -> list[Variant]:
    """The variants that a unit can be swapped for, its own included."""
    siblings = offered_variants().filter(product__variants__sku=sku, available=True, currency__in=["", order.currency])
    return list(siblings.prefetch_related("product__variants"))


def regular_price(variant: Variant) -> Decimal:
    return variant.price if variant.regular_price is None else variant.regular_price


def price_as(order: Order, amount: Decimal, sku: str, new: Variant) -> Decimal | None:
    """An `amount` that one unit of `sku` cost, had it been the `new` variant."""
    old = next(each for each in new.product.variants.all() if each.sku == sku)
    if old.currency not in ("", order.currency):
        return None
    return swap_price(amount, regular_price(old), regular_price(new), order.currency)


def replacement(order: Order, old: Goods, new_sku: str) -> Goods:
    price, paid = require_price(old, old.price), require_price(old, old.charged)
    variant = Variant.objects.select_related("product").filter(sku=new_sku, product__variants__sku=old.sku).first()
    if variant is None:
        message = _("%(sku)s is not a variant of %(name)s. An item can only be swapped within one product.")
        raise Refused(message % {"sku": new_sku, "name": old.name})
    if variant.product.hidden:
        raise Refused(_("%(name)s is not on offer, so a swap needs a person.") % {"name": old.name})
    if not variant.available:
        raise Refused(_("That variant of %(name)s is out of stock. Choose another.") % {"name": old.name})
    if variant.currency not in ("", order.currency):
        raise Refused(_("That variant of %(name)s is priced in another currency than the order.") % {"name": old.name})
    amounts = (price, paid + old.rebate, paid)
    new_price, new_billed, new_paid = (price_as(order, amount, old.sku, variant) for amount in amounts)
    if new_price is None or new_billed is None or new_paid is None:
        message = _("The catalogue has no price for the %(name)s that was ordered. Please ask for a person.")
        raise Refused(message % {"name": old.name})
    new = Goods(sku=variant.sku, name=variant.product.name, options=variant.options, price=new_price)
    # A rebate that grew with the price would give more than was counted against the owner's limit.
    return new.charged_at(new_billed).less_rebate(min(old.rebate, new_billed - new_paid))
