"""What was paid and refunded, from an order's row."""

import re
from decimal import Decimal

from django.conf import settings

from orders.exporting import Data
from orders.importing.ledger import ORIGINAL_METHOD
from orders.importing.sheets.sheet import Row
from orders.importing.sheets.statuses import SHOPIFY_FINANCIAL, plain_word, word_in
from orders.text import fold

ON_DELIVERY = re.compile(
    r"(?<![a-z])c\.?o\.?d(?![a-z])"
    r"|(?<![a-z])(cash|pay|payment|card|collect)(?![a-z]).*(on|upon|at|after|when)\W*(the |your )?"
    r"(deliver|arrival|receipt|door|pick\W?up|collection)"
    r"|(cash|pay)ondelivery|[货貨]到.{0,3}(付|收|刷)|到[货貨]?付|代收[货貨]款|[取收][货貨][时時后後]?付"
)
# WebToffee writes `amount:5.00|reason:Late|date:...`, with a semicolon between refunds.
REFUND_ITEM = re.compile(r"(?:^|[;|])\s*amount:\s*-?([^|;]*)")


def is_paid_on_delivery(row: Row) -> bool:
    own = set(map(plain_word, settings.SUPPORT_PAY_ON_DELIVERY))
    names = filter(None, (row.text("payment"), row.text("payment_code")))
    return any(plain_word(name) in own or ON_DELIVERY.search(fold(name).replace("_", " ")) for name in names)


def was_paid(row: Row, status: str) -> bool:
    if (financial := word_in(row, "financial")) in SHOPIFY_FINANCIAL:
        return financial in ("paid", "partiallyrefunded", "refunded")
    if status == "paid":
        return not is_paid_on_delivery(row)
    return status in ("shipped", "delivered")


def refunded_in(row: Row) -> Decimal:
    if (refunded := row.amount("refunded")) is not None:
        return refunded
    try:
        return sum(map(row.sheet.spelling.amount, REFUND_ITEM.findall(row.text("refunds", 20_000))), Decimal(0))
    except ValueError as error:
        raise row.fault("refunds", str(error)) from None


def ledger(row: Row, status: str, total: Decimal) -> list[Data]:
    refunded = refunded_in(row)
    paid = (row.amount("paid") or total) if refunded or was_paid(row, status) else Decimal(0)
    if word_in(row, "financial") == "partiallypaid" and (owed := row.amount("outstanding")) is not None:
        paid = max(total - owed, refunded)
    return entries_for(paid, refunded)


def entries_for(paid: Decimal, refunded: Decimal) -> list[Data]:
    entries = {"payment": paid, "refund": min(paid, refunded)}
    return [{"kind": kind, "amount": amount, "method": ORIGINAL_METHOD} for kind, amount in entries.items() if amount]
