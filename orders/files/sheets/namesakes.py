"""Two systems may use one order number. Where a buyer is not named, only the order itself can tell them apart."""

from datetime import timedelta

from orders.common.text import fold
from orders.store.merge.goods import units
from orders.store.records import OrderRecord


def is_another_order(last: OrderRecord, record: OrderRecord, *, is_respelt: bool) -> bool:
    gap = None
    if last.placed_at and record.placed_at:
        gap = abs(last.placed_at - record.placed_at)
    if gap == timedelta(0) and not is_respelt:
        return False
    streets = [fold(side.address.line1) for side in (last, record) if side.address]
    has_other_total = last.total != record.total
    before, now = units(last.lines), units(record.lines)
    return (
        (gap is not None and gap > timedelta(days=1))
        or len(set(streets)) > 1
        or bool(before and now and not before & now)
        or (is_respelt and has_other_total)
        # Where there is doubt, it is not enough that nothing contradicts: the date or the street has to match.
        or ((is_respelt or has_other_total) and gap is None and len(streets) < 2)
    )
