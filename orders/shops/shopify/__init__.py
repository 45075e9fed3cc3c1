"""Shopify, through its GraphQL Admin API. docs/run/shopify.md describes it."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from django.conf import settings

from orders.common.findings import Finding
from orders.models import Order
from orders.shops.base import Batch, Connector, Cursor, Reference, RefundTry, ShopOrder, Write
from orders.shops.rates import Shipping
from orders.shops.shopify import changes, diagnosis, discounts, refunds, replacements, returns, shipping, webhooks
from orders.shops.shopify.client import Client, gid, shop_handle
from orders.shops.shopify.reading import ShopifyReader
from orders.store.shop_format import CodeJson
from orders.terms import Terms


class Writer(NamedTuple):
    apply: Callable[[Client, ShopOrder, Write], None]
    has_landed: Callable[[ShopOrder, Write], bool] | None = None  # A replacement lands on another order.
    can_make: Callable[[Order, Terms], bool] = lambda order, terms: True


WRITERS = {
    "cancel_order": Writer(changes.cancel, changes.is_cancelled),
    "change_order_address": Writer(changes.change_address, changes.has_moved, changes.keeps_its_tax),
    "change_order_items": Writer(changes.edit, changes.is_edited, changes.swaps_at_list_price),
    "remove_order_items": Writer(changes.edit, changes.is_edited),
    "request_return": Writer(returns.request, returns.is_requested),
    "approve_return": Writer(returns.approve, returns.is_approved),
    "accept_return": Writer(returns.accept, returns.is_accepted),
    "lapse_return": Writer(returns.reject, returns.is_rejected),
    "reject_return": Writer(returns.reject, returns.is_rejected),
    "refund": Writer(refunds.refund, refunds.is_refunded),
    "replacement": Writer(replacements.send),
}


class Shopify(Connector):
    name = "shopify"
    label = "Shopify"
    changes = frozenset(WRITERS)

    def __init__(self) -> None:
        self.client = Client()

    def is_configured(self) -> bool:
        return bool(settings.SHOPIFY_SHOP and (settings.SHOPIFY_ACCESS_TOKEN or settings.SHOPIFY_CLIENT_ID))

    def read_since(self, cursor: Cursor) -> Iterator[Batch]:
        return ShopifyReader(self.client).changes(cursor)

    def read_order(self, shop_id: str) -> ShopOrder | None:
        return ShopifyReader(self.client).order(shop_id)

    def read(self, reference: Reference) -> Batch:
        return ShopifyReader(self.client).one(reference)

    def read_newest_orders(self, customer_id: str) -> list[ShopOrder]:
        return ShopifyReader(self.client).newest_orders(customer_id)

    def read_shipping(self) -> Shipping:
        return shipping.read_shipping(self.client)

    def read_codes(self, only: str) -> Iterator[CodeJson]:
        return discounts.read_discounts(self.client, only)

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Reference | None:
        return webhooks.reference_in(body, headers)

    def register_webhooks(self, url: str) -> None:
        if settings.SHOPIFY_CLIENT_SECRET:
            for topic in webhooks.missing_topics(self.client, url):
                self.client.mutate("Subscribe", topic=topic, uri=url)

    def diagnose(self, webhook_url: str) -> Iterator[Finding]:
        return diagnosis.findings(self.client, webhook_url)

    def link_to(self, shop_id: str) -> str:
        return f"https://admin.shopify.com/store/{shop_handle()}/orders/{shop_id}"

    def can_make(self, order: Order, terms: Terms) -> bool:
        return terms.change in WRITERS and WRITERS[terms.change].can_make(order, terms)

    def has_landed(self, order: ShopOrder, write: Write) -> bool:
        if write.terms.change != "refund" and f"[{write.key}]" in (order.native["note"] or ""):
            return True  # The note that it left once it was done.
        has_landed = WRITERS[write.terms.change].has_landed
        return bool(has_landed and has_landed(order, write))

    def replacements_of(self, order: ShopOrder) -> dict[str, ShopOrder]:
        return replacements.replacements_of(self.client, order)

    def last_refund_try(self, order: ShopOrder) -> RefundTry | None:
        return refunds.last_try(order)

    def apply(self, order: ShopOrder, write: Write) -> None:
        WRITERS[write.terms.change].apply(self.client, order, write)

    def can_change_customer(self, customer_id: str) -> bool:
        return customer_id.isdecimal()

    def change_customer(self, customer_id: str, details: dict[str, str]) -> None:
        fields = {"id": gid("Customer", customer_id)}
        if "name" in details:
            fields["firstName"], _space, fields["lastName"] = details["name"].rpartition(" ")
        if "phone" in details:
            fields["phone"] = details["phone"]
        self.client.mutate("UpdateCustomer", input=fields)

    def leave_note(self, order: ShopOrder, write: Write, text: str) -> None:
        changes.add_note(self.client, order, write, text)
