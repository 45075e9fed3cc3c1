import base64
import hashlib
import hmac
import json
from collections.abc import Mapping
from typing import Literal

from django.conf import settings

from orders.carriers.base import BadSignature
from orders.shops.base import Reference
from orders.shops.shopify.client import Client
from orders.shops.shopify.reading import granted_scopes

# The topics that each scope allows. A return may not count as an update of its order.
TOPICS = {
    "read_orders": ("ORDERS_CREATE", "ORDERS_UPDATED", "ORDERS_DELETE", "REFUNDS_CREATE"),
    "read_products": ("PRODUCTS_CREATE", "PRODUCTS_UPDATE", "PRODUCTS_DELETE"),
    "read_customers": ("CUSTOMERS_UPDATE",),
    "read_fulfillments": ("FULFILLMENTS_UPDATE",),
    "read_returns": (
        "RETURNS_REQUEST",
        "RETURNS_APPROVE",
        "RETURNS_DECLINE",
        "RETURNS_CANCEL",
        "RETURNS_UPDATE",
        "RETURNS_PROCESS",
        "RETURNS_CLOSE",
        "RETURNS_REOPEN",
    ),
}
# For the first word of a topic: what to read again, and where the body has its ID.
SUBJECTS: dict[str, tuple[Literal["order", "product", "customer"], tuple[str, ...]]] = {
    "orders": ("order", ("id",)),
    "refunds": ("order", ("order_id",)),
    "fulfillments": ("order", ("order_id",)),
    "returns": ("order", ("order", "id")),
    "products": ("product", ("id",)),
    "customers": ("customer", ("id",)),
}


def missing_topics(client: Client, url: str) -> list[str]:
    """Shopify deletes a subscription that keeps failing, so to repair one is to make it again."""
    scopes = granted_scopes(client)
    made = {each["topic"] for each in client.query("Webhooks")["webhookSubscriptions"]["nodes"] if each["uri"] == url}
    return [topic for scope, topics in TOPICS.items() if scope in scopes for topic in topics if topic not in made]


def reference_in(body: bytes, headers: Mapping[str, str]) -> Reference | None:
    headers = {name.lower(): value for name, value in headers.items()}
    secret = settings.SHOPIFY_CLIENT_SECRET
    expected = base64.b64encode(hmac.digest(secret.encode(), body, hashlib.sha256))
    if not secret or not hmac.compare_digest(expected, headers.get("x-shopify-hmac-sha256", "").encode()):
        raise BadSignature
    try:
        kind, path = SUBJECTS[headers.get("x-shopify-topic", "").partition("/")[0]]
        value = json.loads(body)
        for name in path:
            value = value[name]
    except (KeyError, TypeError, ValueError):
        return None
    return Reference(kind, str(value)) if str(value).isdecimal() else None
