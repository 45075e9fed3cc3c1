"""What was paid and refunded, from an order's row."""

import re
from decimal import Decimal

from django.conf import settings

from orders.common.text import fold
from orders.files.sheets.prices import shares
from orders.files.sheets.sheet import Row
from orders.files.sheets.statuses import SHOPIFY_FINANCIAL, plain_word, word_in
from orders.pricing import ZERO, portion
from orders.store.merge.goods import SENT, has_counts, units_sent
from orders.store.merge.ledger import ORIGINAL_METHOD, sum_of
from orders.store.records import OrderRecord, PaymentRecord

ON_DELIVERY = re.compile(
    r"(?<![a-z])c\.?o\.?d(?![a-z])"
    r"|(?<![a-z])(cash|pay|payment|card|collect)(?![a-z]).*(on|upon|at|after|when)\W*(the |your )?"
    r"(deliver|arrival|receipt|door|pick\W?up|collection)"
    r"|(cash|pay)ondelivery|[货貨]到.{0,3}(付|收|刷)|到[货貨]?付|代收[货貨]款|[取收][货貨][时時后後]?付"
    r"|[签簽]收[时時後后]?再?支?付"
)
# Parts of a title that speak of the delivery without saying that it is paid for then.
BESIDE_THE_POINT = re.compile(
    r"(?<![a-z])(no|not|non|without)\W+(c\.?o\.?d|(cash|pay|payment)\W*on\W*delivery)"
    r"|(?<![a-z])sign(ature|ed)?( required)? (on|upon|at) \w+"
    r"|(pay now|pay online|prepaid).*"
    r"|(不支持|不支援|不含|非|[无無]需)[货貨]到付款"
)
# WebToffee writes `amount:5.00|reason:Late|date:...`, with a semicolon between refunds.
REFUND_ITEM = re.compile(r"(?:^|[;|])\s*amount:\s*-?([^|;]*)")


def is_paid_on_delivery(row: Row) -> bool:
    own = set(map(plain_word, settings.SUPPORT_PAY_ON_DELIVERY))
    names = filter(None, (row.text("payment"), row.text("payment_code")))
    return any(
        plain_word(name) in own or ON_DELIVERY.search(BESIDE_THE_POINT.sub(" ", fold(name).replace("_", " ")))
        for name in names
    )


def tells_of_payment(row: Row, last: OrderRecord) -> bool:
    """A status alone does not: a cash-on-delivery order is `paid` or `processing` before any money has come."""
    if row.text("payment") or row.text("payment_code") or row.text("financial") or row.amount("paid"):
        return True
    word = word_in(row, "status")
    return bool(refunded_in(row)) or (last.status == "unpaid" and (word == "paid" or "已付款" in word))


def collected(order: OrderRecord) -> Decimal:
    """What cash on delivery has brought in: the total, less the units that have not left."""
    total, currency, lines = order.total, order.currency, order.lines
    if not has_counts(order):
        return total if order.status in SENT else ZERO
    given = sum(line.total or ZERO for line in lines)
    goods = max(ZERO, total - (order.shipping_fee or ZERO) - given)
    prices = [Decimal(1) if line.unit_price is None else line.unit_price for line in lines]
    weights = [price * line.quantity if line.total is None else ZERO for line, price in zip(lines, prices, strict=True)]
    for line, share in zip(lines, shares(goods, weights, currency), strict=True):
        waiting = line.quantity - units_sent(order, line)
        total -= portion(share if line.total is None else line.total, waiting, line.quantity, currency)
    return max(ZERO, total)


def after_shipping(last: OrderRecord, order: OrderRecord) -> list[PaymentRecord]:
    """The earlier entries. If they paid for just what had left, what has left since is paid for too."""
    earlier = last.payments or []
    paid = sum_of("payment", earlier)
    if order.status in SENT and paid == collected(last) < last.total and collected(order) > paid:
        return entries_for(collected(order), sum_of("refund", earlier))
    return earlier


def was_paid(row: Row, status: str) -> bool:
    financial = word_in(row, "financial")
    if financial in SHOPIFY_FINANCIAL:
        return financial in ("paid", "partiallyrefunded", "refunded")
    if status == "paid":
        return not is_paid_on_delivery(row)
    return status in ("shipped", "delivered")


def refunded_in(row: Row) -> Decimal:
    refunded = row.amount("refunded")
    if refunded is not None:
        return refunded
    try:
        return sum(map(row.sheet.spelling.amount, REFUND_ITEM.findall(row.text("refunds", 20_000))), Decimal(0))
    except ValueError as error:
        raise row.fault("refunds", str(error)) from None


def ledger_of(row: Row, order: OrderRecord, paid_before: Decimal) -> list[PaymentRecord]:
    status, total, refunded = order.status, order.total, refunded_in(row)
    paid = (row.amount("paid") or total) if refunded or was_paid(row, status) else Decimal(0)
    owed = row.amount("outstanding") if word_in(row, "financial") == "partiallypaid" else None
    if owed is not None:
        paid = max(total - owed, refunded)
    elif status in ("paid", *SENT) and is_paid_on_delivery(row):
        paid = max(collected(order), refunded)
    # A total that was lowered by a refund does not mean that less was paid.
    return entries_for(max(paid, min(paid_before, paid + refunded)), refunded)


def entries_for(paid: Decimal, refunded: Decimal) -> list[PaymentRecord]:
    entries = []
    if paid:
        entries.append(PaymentRecord(kind="payment", amount=paid, method=ORIGINAL_METHOD))
    if paid and refunded:
        entries.append(PaymentRecord(kind="refund", amount=min(paid, refunded), method=ORIGINAL_METHOD))
    return entries
