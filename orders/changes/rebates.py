"""A code that is applied after the sale is a rebate: money goes back, and the order's own figures stay as they are.

So each unit bears its share of the rebate, and whatever refunds or swaps that unit counts only the rest as paid.
"""

from decimal import Decimal
from itertools import accumulate, pairwise

from orders.models import Order, ShopWrite
from orders.pricing import ZERO, paid_totals, portion
from orders.terms import Terms

EDITS = ("change_order_items", "remove_order_items")


def applied_code(order: Order) -> Terms | None:
    """One whose refund staff declined was never applied."""
    writes = order.shop_writes.all()
    declined = {write.follows_id for write in writes if write.status == ShopWrite.Status.REFUSED}
    for write in writes:
        if write.change == ShopWrite.APPLY_CODE and write.status == ShopWrite.Status.DONE and write.pk not in declined:
            return Terms.model_validate(write.terms)
    return None


def rebate_paid(order: Order) -> Decimal:
    terms = applied_code(order)
    return terms.sum_of("refund") if terms else ZERO


def rebate_on_the_goods(order: Order) -> Decimal:
    """The part of it that is on the order's present lines."""
    rebate = rebate_paid(order)
    if not rebate:
        return ZERO
    for write in order.shop_writes.all():
        if write.change in EDITS and write.status == ShopWrite.Status.DONE:
            for unit in Terms.model_validate(write.terms).units:
                rebate += (unit.new.rebate if unit.new else ZERO) - unit.old.rebate
    return max(ZERO, rebate)


def line_rebates(order: Order) -> list[Decimal]:
    rebate, totals = rebate_on_the_goods(order), [total or ZERO for total in paid_totals(order)]
    goods = sum(totals, ZERO)
    marks = [portion(min(rebate, goods), so_far, goods, order.currency) for so_far in accumulate(totals, initial=ZERO)]
    return [end - start for start, end in pairwise(marks)]
