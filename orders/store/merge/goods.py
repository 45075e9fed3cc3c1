"""Compares an order's lines by what they hold, and carries the shop's counts of shipped units over to ours."""

from collections import Counter
from decimal import Decimal

from orders.models import Order
from orders.store.records import LineRecord, OrderRecord

SENT = (Order.Status.SHIPPED, Order.Status.DELIVERED)


def item_of(line: LineRecord) -> str:
    return line.sku or line.name


def units(lines: list[LineRecord]) -> Counter[str]:
    """The same however the units are split into lines, and with or without lines that were emptied."""
    found: Counter[str] = Counter()
    for line in lines:
        found[item_of(line)] += line.quantity
    return +found


def priced_units(lines: list[LineRecord]) -> Counter[tuple[str, Decimal | None]]:
    found: Counter[tuple[str, Decimal | None]] = Counter()
    for line in lines:
        found[item_of(line), line.unit_price] += line.quantity
    return +found


def has_counts(order: OrderRecord) -> bool:
    return any(line.shipped_quantity is not None for line in order.lines)


def with_count(line: LineRecord, count: int | None) -> LineRecord:
    return line.model_copy(update={"shipped_quantity": count})


def uncounted(lines: list[LineRecord]) -> list[LineRecord]:
    return [line if line.shipped_quantity is None else with_count(line, None) for line in lines]


def units_sent(order: OrderRecord, line: LineRecord) -> int:
    if line.shipped_quantity is not None:
        return line.shipped_quantity
    return line.quantity if order.status in SENT else 0


def shipped_units(order: OrderRecord) -> Counter[str]:
    found: Counter[str] = Counter()
    for line in order.lines:
        found[item_of(line)] += units_sent(order, line)
    return +found


def with_shipped_units(
    lines: list[LineRecord], last_status: str | None, theirs: OrderRecord, ours: OrderRecord
) -> list[LineRecord]:
    """A count that is too low would let a customer remove goods that have left, so counts only ever go up."""
    all_had_left = last_status in SENT and ours.status in SENT and not has_counts(ours)
    if all_had_left or (theirs.status in SENT and not has_counts(theirs)):
        return uncounted(lines)
    if not has_counts(theirs) and not has_counts(ours):
        return lines
    left = shipped_units(theirs) | (shipped_units(ours) if has_counts(ours) else Counter())
    for side in (ours, theirs):
        if has_counts(side) and uncounted(side.lines) == uncounted(lines) and shipped_units(side) == left:
            return list(side.lines)
    counted = []
    for line in lines:
        count = min(line.quantity, left[item_of(line)])
        left[item_of(line)] -= count
        counted.append(with_count(line, count))
    # Where the shop sent something that was swapped here, what replaced it has to count as sent.
    swapped_in = units(lines) - units(theirs.lines) if left.total() else Counter()
    return [with_count(line, line.quantity) if item_of(line) in swapped_in else line for line in counted]
