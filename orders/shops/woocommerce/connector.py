from collections.abc import Iterator, Mapping

from django.conf import settings
from django.utils.html import escape

from orders.address_rules import is_same_region
from orders.common.findings import Finding
from orders.models import Order
from orders.shops.base import Batch, Connector, Cursor, Reference, RefundTry, ShopOrder, Unreadable, Write
from orders.shops.rates import Shipping
from orders.shops.woocommerce import client, coupons, diagnosis, editing, paging, refunds, replacements, webhooks
from orders.shops.woocommerce.addresses import shipping_fields
from orders.shops.woocommerce.fields import OWED_BACK, WRITE_KEY, meta
from orders.shops.woocommerce.reading import Reader
from orders.shops.woocommerce.shipping import ShippingReader
from orders.store.shop_format import CodeJson
from orders.terms import Terms

NEWEST_ORDERS = 10


class WooCommerce(Connector):
    name = "woocommerce"
    label = "WooCommerce"
    changes = frozenset(
        {"cancel_order", "change_order_address", "change_order_items", "remove_order_items", "refund", "replacement"}
    )

    def is_configured(self) -> bool:
        return bool(settings.WOOCOMMERCE_URL)

    def read_since(self, cursor: Cursor) -> Iterator[Batch]:
        return paging.read_since(cursor)

    def read(self, reference: Reference) -> Batch:
        return Reader().one(reference)

    def read_order(self, shop_id: str) -> ShopOrder | None:
        reference = Reference("order", shop_id)
        batch = self.read(reference)
        if reference in batch.unreadable:
            raise Unreadable(batch.unreadable[reference])
        return next(iter(batch.orders), None)

    def read_newest_orders(self, customer_id: str) -> list[ShopOrder]:
        if "@" in customer_id:
            query = {"customer": "0", "search": customer_id}
        elif customer_id.isdecimal():
            query = {"customer": customer_id}
        else:
            return []
        found = client.get_page("orders", per_page=NEWEST_ORDERS, orderby="id", order="desc", **query).records
        return [order for order in Reader().orders(found).orders if order.buyer["id"] == customer_id]

    def read_shipping(self) -> Shipping:
        return ShippingReader().read()

    def read_codes(self, only: str) -> Iterator[CodeJson]:
        return coupons.read_coupons(only)

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Reference | None:
        return webhooks.reference_in(body, headers)

    def register_webhooks(self, url: str) -> None:
        webhooks.register(url)

    def diagnose(self, webhook_url: str) -> Iterator[Finding]:
        return diagnosis.diagnose(webhook_url)

    def link_to(self, shop_id: str) -> str:
        # A shop that keeps orders in WooCommerce's own tables redirects this to their page.
        return f"{settings.WOOCOMMERCE_URL}/wp-admin/post.php?post={shop_id}&action=edit"

    def can_make(self, order: Order, terms: Terms) -> bool:
        match terms.change:
            case "change_order_address":
                # Whoever gives an address for a pick-up wants it shipped, which is not paid for.
                return not order.pick_up and is_same_region(order.address, terms.address)
            case "change_order_items" | "remove_order_items":
                # A refund is tied to its line's units and sums, which an edit would change under it.
                refunded = {sku for entry in order.returns.all() for sku in entry.skus_taken()}
                costs_more = any(movement.kind == "payment" for movement in terms.movements)
                is_stuck = any(unit.old.sku in refunded or editing.loses_details(unit) for unit in terms.units)
                return not costs_more and not is_stuck
        return terms.change in self.changes

    def has_landed(self, order: ShopOrder, write: Write) -> bool:
        match write.terms.change:
            case "refund":
                return refunds.refund_has_landed(order, write)
            case "cancel_order":
                return bool(order.record["status"] == "cancelled")
            case "change_order_address" if write.terms.address:
                if shipping_fields(order.native, write.terms.address).items() <= order.native["shipping"].items():
                    return True
        # The order bears only its last edit's mark. An earlier one's stays on the fee that stands for its refund.
        marks = [meta(fee).get(OWED_BACK) for fee in order.native.get("fee_lines") or []]
        return write.key in [meta(order.native).get(WRITE_KEY), *marks]

    def replacements_of(self, order: ShopOrder) -> dict[str, ShopOrder]:
        return replacements.replacements_of(order)

    def last_refund_try(self, order: ShopOrder) -> RefundTry | None:
        return refunds.last_try(order.native)

    def apply(self, order: ShopOrder, write: Write) -> None:
        match write.terms.change:
            case "refund":
                refunds.refund(order, write)
            case "replacement":
                replacements.send(order, write)
            case "cancel_order":
                client.send("PUT", f"orders/{order.id}", {"status": "cancelled"})
            case "change_order_address":
                editing.change_address(order, write)
            case "change_order_items" | "remove_order_items":
                editing.change_lines(order, write)
            case change:
                raise NotImplementedError(change)

    def can_change_customer(self, customer_id: str) -> bool:
        return customer_id.isdecimal()  # A guest has no record but their orders.

    def change_customer(self, customer_id: str, details: dict[str, str]) -> None:
        names = {}
        if "name" in details:
            first, _space, last = details["name"].partition(" ")
            names = {"first_name": first, "last_name": last}
        phone = {"phone": details["phone"]} if "phone" in details else {}
        client.send("PUT", f"customers/{customer_id}", {**names, "billing": names | phone})

    def leave_note(self, order: ShopOrder, write: Write, text: str) -> None:
        path, mark = f"orders/{order.id}/notes", f"[{write.key}]"
        if not any(mark in note["note"] for note in client.get_all(path)):
            # A note is HTML, and the text may quote the customer.
            client.send("POST", path, {"note": f"{escape(text)}\n{mark}", "customer_note": False})
