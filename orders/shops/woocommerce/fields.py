"""Values as WooCommerce writes them."""

import re
from decimal import Decimal
from html import unescape
from typing import Any

from orders.common.text import storable

# What WooCommerce sends or is sent. Plug-ins can put anything in it, so it has no type, and stays in this package.
WooJson = dict[str, Any]
# Our marks in the shop's `meta_data`: the write that made a record, and fee lines for money to pay back or rounding.
WRITE_KEY = "support_bot_write"
OWED_BACK = "support_bot_owed_back"
ROUNDING = "support_bot_rounding"
# On an order, the last try at a refund. On a refund, that its units were cancelled and not sent back.
REFUND_TRY, CANCELLED = "support_bot_refund_try", "support_bot_cancelled"
# On a replacement: the write that made it, which no later edit overwrites, and the original's number and ID.
MADE_BY, REPLACES, REPLACES_ID = "support_bot_made_by", "support_bot_replaces", "support_bot_replaces_id"
PICK_UP_METHODS = ("local_pickup", "legacy_local_pickup", "pickup_location")
# Django's strip_tags takes quadratic time, and raises on some texts that a buyer can type. The result is never markup.
TAG = re.compile(r"<[A-Za-z/!?][^<>]*>")


def text(value: object, limit: int = 200) -> str:
    return storable(unescape(TAG.sub("", str(value or "")))).strip()[:limit]


def number(value: object) -> Decimal:
    return Decimal(str(value or 0))


def moment(gmt: str | None) -> str | None:
    return f"{gmt}Z" if gmt else None


def meta(record: WooJson) -> WooJson:
    return {entry["key"]: entry["value"] for entry in record.get("meta_data") or []}


def entries(value: object) -> list[object]:
    """PHP writes a list from which something was removed as an object."""
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def full_name(person: WooJson) -> str:
    return text(f"{person.get('first_name') or ''} {person.get('last_name') or ''}")


def item_id_of(line: WooJson) -> int:
    """Its variation's or its product's. It is 0 once that is deleted."""
    return int(line.get("variation_id") or line.get("product_id") or 0)


def charged(line: WooJson) -> Decimal:
    return number(line["total"]) + number(line.get("total_tax"))


def is_picked_up(order: WooJson) -> bool:
    return any(line["method_id"] in PICK_UP_METHODS for line in order.get("shipping_lines") or [])


def options_of(line: WooJson) -> dict[str, str]:
    """What the customer chose. WordPress hides a key that starts with an underscore."""
    shown = [entry for entry in line.get("meta_data") or [] if not entry["key"].startswith("_")]
    pairs = [(each.get("display_key", each["key"]), each.get("display_value", each["value"])) for each in shown]
    return {text(name): text(value) for name, value in pairs if isinstance(value, str)}
