"""What was paid and refunded, from an order's row. A payment is recorded only where the row shows one."""

import re
from datetime import UTC
from decimal import Decimal
from typing import NamedTuple

from orders.common.errors import Refused
from orders.files.sheets.formats import TAOBAO, WOOCOMMERCE
from orders.files.sheets.sheet import Row
from orders.files.sheets.statuses import SHOPIFY_FINANCIAL, word_in
from orders.pricing import ZERO
from orders.store.merge.ledger import ORIGINAL_METHOD, sum_of
from orders.store.records import OrderRecord, PaymentRecord

# WebToffee writes `amount:5.00|reason:Late|date:...`, with a semicolon between refunds.
REFUND_ITEM = re.compile(r"(?:^|[;|])\s*amount:\s*-?([^|;]*)")
SHOPIFY_PAID = ("paid", "partiallyrefunded", "refunded")


class Money(NamedTuple):
    payments: list[PaymentRecord]
    is_unknown: bool


def refunded_in(row: Row) -> Decimal:
    refunded = row.amount("refunded")
    if refunded is not None:
        return refunded
    try:
        return sum(map(row.sheet.spelling.amount, REFUND_ITEM.findall(row.text("refunds", 20_000))), ZERO)
    except ValueError as error:
        raise row.fault("refunds", str(error)) from None


def amount_paid(row: Row, total: Decimal | None, last: OrderRecord | None) -> Decimal | None:
    """As the row states it, before any refund. Taobao's cell is net of refunds, unless the sums rule that out."""
    paid, refunded = row.amount("paid"), refunded_in(row)
    if paid is None or row.sheet.format is not TAOBAO:
        return paid
    if total is None or paid + refunded == total:
        return paid + refunded
    has_not_fallen = bool(paid) and last is not None and paid == sum_of("payment", last.payments or [])
    return paid if has_not_fallen or paid + refunded > total else paid + refunded


def has_date_of_payment(row: Row) -> bool:
    try:
        return row.time("paid_at", UTC) is not None
    except Refused:  # Exports write 1970 or zeros for an order that has none.
        return False


def shows_payment_in_full(row: Row, status: str, last: OrderRecord | None) -> bool:
    word = word_in(row, "status")
    if has_date_of_payment(row) or (row.text("transaction") and status not in ("unpaid", "cancelled")):
        return True
    if row.sheet.format is WOOCOMMERCE:
        # It marks an order as paid on completing it. `processing` is also an order that will be paid in cash.
        return word in ("completed", "已完成")
    if word in ("paid", "已付款"):
        # This is also our word for an order that is being prepared, which may be paid for on delivery.
        return not row.text("payment") and (not last or last.status == "unpaid" or bool(last.payments))
    return "买家已付款" in word or word == "交易成功"


def paid_in(row: Row, order: OrderRecord, last: OrderRecord | None) -> Decimal | None:
    """`None` if the row does not show it."""
    financial = word_in(row, "financial")
    if financial == "partiallypaid":
        owed = row.amount("outstanding")
        return None if owed is None else max(order.total - owed, ZERO)
    if financial in SHOPIFY_FINANCIAL:
        return order.total if financial in SHOPIFY_PAID else ZERO
    return order.total if shows_payment_in_full(row, order.status, last) else None


def money_of(row: Row, order: OrderRecord, last: OrderRecord | None, stated: Decimal | None) -> Money:
    """`stated` is the row's `amount_paid`. What the row does not show stays as it was."""
    earlier = (last.payments or []) if last else []
    paid_before, refunded_before = sum_of("payment", earlier), sum_of("refund", earlier)
    can_show_refunds = bool(row.cells.keys() & {"refunded", "refunds"})
    refunded = refunded_in(row) if can_show_refunds else refunded_before
    paid, is_unknown = stated, False
    if paid is None:
        paid = paid_in(row, order, last)
        if paid is None:
            may_be_paid = order.status not in ("unpaid", "cancelled") or word_in(row, "financial") == "partiallypaid"
            # WooCommerce dates every payment, so an empty date outweighs what an earlier import stored.
            paid = ZERO if row.sheet.format is WOOCOMMERCE and "paid_at" in row.cells else paid_before
            was_known = paid and last and not last.payment_unknown
            is_unknown = may_be_paid and not was_known and refunded < order.total
        elif paid == order.total:
            # A lower total does not undo a payment. Its refund may come in a later export.
            paid = max(paid, paid_before)
        is_unknown = is_unknown or paid - refunded > order.total
    if not stated:  # A refund shows that at least as much was paid.
        paid = max(paid, refunded)
    if (paid, refunded) == (paid_before, refunded_before):
        return Money(earlier, is_unknown)
    return Money(entries_for(paid, refunded), is_unknown)


def entries_for(paid: Decimal, refunded: Decimal) -> list[PaymentRecord]:
    entries = []
    if paid:
        entries.append(PaymentRecord(kind="payment", amount=paid, method=ORIGINAL_METHOD))
    if paid and refunded:
        entries.append(PaymentRecord(kind="refund", amount=min(paid, refunded), method=ORIGINAL_METHOD))
    return entries
