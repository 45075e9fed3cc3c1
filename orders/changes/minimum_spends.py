"""Whether what a customer keeps would still have earned the order's discount and free shipping."""

from collections.abc import Sequence
from decimal import Decimal

from orders.changes.rebates import applied_code
from orders.changes.units import accepted_returns, units_in
from orders.common.errors import NotFound
from orders.models import Order, Return
from orders.money import round_money
from orders.pricing import ZERO, list_total
from orders.shipping import rates_to
from orders.store.records import MinimumSpend
from orders.store.stored import restored
from orders.terms import Concern, Unit


def free_shipping_by_the_rates(order: Order) -> MinimumSpend | None:
    """`None` if the owner has given no rate for the place."""
    if not order.address:
        return None
    try:
        # Those read from the shop leave out methods with rules of their own, one of which the order may have used.
        rates = rates_to(country=order.address["country"], region=order.address.get("region", ""), only_the_owners=True)
    except NotFound:
        return None
    amounts = {rate.free_from if rate.fee else ZERO for rate in rates if rate.currency == order.currency}
    if not amounts:
        return None
    # Bands may differ, and an order does not say which of them it was in.
    return MinimumSpend(kind="free_shipping", amount=amounts.pop() if len(amounts) == 1 else None)


def minimum_spends(order: Order) -> list[MinimumSpend]:
    """What the shop has said comes first. The shipping rates stand in where it has not."""
    if order.minimum_spends is None:
        was_shipped_free = order.shipping_fee == 0 and not order.pick_up
        by_the_rates = free_shipping_by_the_rates(order) if was_shipped_free else None
        return [by_the_rates] if by_the_rates else []
    spends = []
    for entry in order.minimum_spends:
        spend = restored(MinimumSpend, entry)
        if spend.kind == "free_shipping" and spend.amount is None:
            spend = free_shipping_by_the_rates(order) or spend
        spends.append(spend)
    return spends


def minimum_of_a_forgotten_code(order: Order) -> list[MinimumSpend]:
    terms = applied_code(order)
    if not (terms and terms.details.get("minimum_spend")):
        return []
    return [MinimumSpend(kind="discount", code=terms.details["code"], amount=terms.details["minimum_spend"])]


def share_kept(unit: Unit) -> Decimal:
    if not unit.new:
        return ZERO
    return (unit.new.price or ZERO) / unit.old.price if unit.old.price else Decimal(1)


def units_kept(order: Order, units: Sequence[Unit]) -> list[Decimal]:
    """For each line. A unit that is swapped for one at half the price counts as half."""
    sent_back = [entry for entry in accepted_returns(order) if entry.kind != Return.Kind.PROBLEM]
    returns = [entry for entry in sent_back if not entry.sends_new_items]
    kept = [
        Decimal(line.quantity - gone) for line, gone in zip(order.lines.all(), units_in(order, returns), strict=True)
    ]
    for unit in units:
        kept[unit.position] -= 1 - share_kept(unit)
    return kept


def spent_on(order: Order, kept: list[Decimal], spend: MinimumSpend) -> Decimal:
    lines = list(order.lines.all())
    counted = spend.counted if spend.counted and len(spend.counted) == len(lines) else map(list_total, lines)
    shares = (amount * count / line.quantity for line, amount, count in zip(lines, counted, kept, strict=True) if count)
    return round_money(sum(shares, ZERO), order.currency)


def minimums_missed(order: Order, units: Sequence[Unit]) -> list[Concern]:
    """Once these units are taken out, swapped or sent back. One that is not known may be missed, so it counts."""
    kept = units_kept(order, units)
    if not any(kept):
        return []
    missed = []
    for spend in minimum_spends(order) + minimum_of_a_forgotten_code(order):
        spent = spent_on(order, kept, spend)
        if spend.amount is None or spent < spend.amount:
            missed.append(Concern(kind=spend.kind, name=spend.code or "", minimum=spend.amount, spent=spent))
    return missed
