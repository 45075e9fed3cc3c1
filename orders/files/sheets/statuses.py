"""Each system's words for an order's state. An unknown word is reported, never guessed."""

from collections.abc import Mapping
from functools import lru_cache

from django.utils.translation import gettext as _

from orders.common.text import fold
from orders.files.sheets.formats import SHOPIFY
from orders.files.sheets.questions import OpenQuestion
from orders.files.sheets.sheet import Row

SKIP = "skip"
WORDS_OF = {
    "unpaid": "unpaid, pending, pending payment, on hold, failed, 等待买家付款, 待付款, 保留, 失败",
    "paid": "paid, processing, 买家已付款,等待卖家发货, 买家已付款, 待发货, 已付款, 正在处理, 处理中",
    "shipped": "shipped, completed, 卖家已发货,等待买家确认, 卖家已发货,等待买家确认收货, "
    "卖家已发货, 卖家部分发货, 已发货, 已完成",
    "delivered": "delivered, 交易成功, 已签收",
    "cancelled": "cancelled, canceled, refunded, 交易关闭, 已取消, 已退款",
    SKIP: "checkout draft, draft, auto draft, trash",
}
WORDS = {word.replace(" ", ""): status for status, words in WORDS_OF.items() for word in words.split(", ")}
SHOPIFY_FINANCIAL = {
    **dict.fromkeys(["paid", "partiallyrefunded"], "paid"),
    **dict.fromkeys(["pending", "partiallypaid", "expired", "authorized", "unpaid"], "unpaid"),
    **dict.fromkeys(["refunded", "voided"], "cancelled"),
}
SHOPIFY_FULFILLMENT = {
    "fulfilled": "shipped",
    "partial": "shipped",
    "partiallyfulfilled": "shipped",
    "restocked": "cancelled",
    "unfulfilled": "",
}
PARTLY_SHIPPED = ("partial", "partiallyfulfilled", "卖家部分发货")
LINE_NOT_SENT = ("pending", "unfulfilled", "买家已付款,等待卖家发货", "买家已付款", "待发货")


@lru_cache(maxsize=1000)
def plain_word(text: str) -> str:
    return "".join(fold(text).removeprefix("wc-").replace("_", " ").replace("-", " ").split())


def word_in(row: Row, field: str) -> str:
    return plain_word(row.text(field))


def look_up(row: Row, field: str, words: dict[str, str], own: Mapping[str, str] | None = None) -> str:
    """`own` holds the shop's own words, which win."""
    word = word_in(row, field)
    if own and word in own:
        return own[word]
    if word and word not in words:
        raise OpenQuestion(row.fault(field, _("is not a known status.")), "meaning", subject=row.text(field))
    return words.get(word, "")


def is_partly_shipped(row: Row) -> bool:
    return word_in(row, "fulfillment" if row.sheet.format is SHOPIFY else "status") in PARTLY_SHIPPED


def status_of(row: Row, default: str | None, own: Mapping[str, str] | None = None) -> str:
    is_shopify = row.sheet.format is SHOPIFY
    status = (shopify_status(row, own) if is_shopify else look_up(row, "status", WORDS, own)) or default
    if not status:
        # A wrong "paid" would let old orders be cancelled.
        fields = ["financial", "fulfillment"] if is_shopify else ["status"]
        field = next((each for each in fields if each not in row.cells), fields[0])
        column = field if field in row.cells else row.sheet.format.columns[field][0].title()
        raise OpenQuestion(row.fault(column, _("is missing.")), "status")
    return status


def shopify_status(row: Row, own: Mapping[str, str] | None = None) -> str:
    financial = look_up(row, "financial", SHOPIFY_FINANCIAL, own)
    sent = look_up(row, "fulfillment", SHOPIFY_FULFILLMENT, own)
    if row.text("cancelled_at") or word_in(row, "financial") == "voided":
        return "cancelled"
    # Without the fulfillment column, a paid order may well have shipped.
    return sent or (financial if "fulfillment" in row.cells or financial != "paid" else "")
