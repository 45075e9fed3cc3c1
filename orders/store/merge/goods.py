"""Compares an order's lines by what they hold, and carries the shop's counts of shipped units over to ours."""

from collections import Counter

from orders.models import Order
from orders.store.exporting import Data

SENT = (Order.Status.SHIPPED, Order.Status.DELIVERED)
SHIPPED = "shipped_quantity"


def item_of(line: Data) -> str:
    return str(line.get("sku") or line["name"])


def units(order: Data, *details: str) -> Counter[tuple[str, ...]]:
    """The same however the units are split into lines, and with or without lines that were emptied."""
    found: Counter[tuple[str, ...]] = Counter()
    for line in order.get("lines", []):
        found[item_of(line), *(line.get(name, "") for name in details)] += line["quantity"]
    return +found


def has_counts(order: Data) -> bool:
    return any(SHIPPED in line for line in order.get("lines", []))


def uncounted(lines: list[Data]) -> list[Data]:
    return [{name: value for name, value in line.items() if name != SHIPPED} for line in lines]


def shipped_units(order: Data) -> Counter[str]:
    found: Counter[str] = Counter()
    for line in order.get("lines", []):
        found[item_of(line)] += line.get(SHIPPED, line["quantity"] if order["status"] in SENT else 0)
    return +found


def with_shipped_units(lines: list[Data], last: Data, theirs: Data, ours: Data) -> list[Data]:
    """A count that is too low would let a customer remove goods that have left, so counts only ever go up."""
    all_had_left = last.get("status") in SENT and ours["status"] in SENT and not has_counts(ours)
    if all_had_left or (theirs["status"] in SENT and not has_counts(theirs)):
        return uncounted(lines)
    if not has_counts(theirs) and not has_counts(ours):
        return lines
    left = shipped_units(theirs) | (shipped_units(ours) if has_counts(ours) else Counter())
    for side in (ours, theirs):
        if has_counts(side) and uncounted(side["lines"]) == uncounted(lines) and shipped_units(side) == left:
            return list(side["lines"])
    counted = []
    for line in lines:
        count = min(line["quantity"], left[item_of(line)])
        left[item_of(line)] -= count
        counted.append(line | {SHIPPED: count})
    # Where the shop sent something that was swapped here, what replaced it has to count as sent.
    swapped_in = units({"lines": lines}) - units(theirs) if left.total() else Counter()
    return [line | {SHIPPED: line["quantity"]} if (item_of(line),) in swapped_in else line for line in counted]
