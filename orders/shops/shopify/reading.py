"""Fetches whole records, and finds those that have changed."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.shops.base import Batch, Cursor, Reference, ShopFailed, ShopOrder, Unreadable
from orders.shops.shopify.client import Client, ShopifyJson, digits, gid, quoted
from orders.shops.shopify.records import customer_record, product_record, shop_order
from orders.shops.shopify.skus import Skus
from orders.validation import web_address_in

# Search lags, so what changed this shortly before a reading is read again by the next.
OVERLAP = timedelta(minutes=10)
# Shopify pages through 25,000 objects at most. After this many, a new search begins where the last has got to.
OBJECTS_PER_SEARCH = 20_000
BEGINNING = "1970-01-01T00:00:00Z"


def search_time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def updated_since(since: str) -> str:
    return f"updated_at:>='{since}'"


class ShopifyReader:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.skus = Skus(client)

    def changes(self, cursor: Cursor) -> Iterator[Batch]:
        for answer, since in self.changed("ChangedProducts", str(cursor.get("products", BEGINNING))):
            cursor = cursor | {"products": since}
            batch = self.products(answer["page"]["nodes"], answer["shop"]["currencyCode"])
            batch.cursor = cursor
            yield batch
        start = str(cursor.get("orders", BEGINNING))
        remaining = (self.client.query("CountOrders", search=updated_since(start))["ordersCount"] or {}).get("count", 0)
        for answer, since in self.changed("ChangedOrders", start):
            remaining = max(0, remaining - len(answer["page"]["nodes"]))
            batch = Batch(cursor=cursor | {"orders": since}, remaining=remaining)
            for node in answer["page"]["nodes"]:
                self.client.leave_reserve()
                try:
                    self.add_order(batch, digits(node["id"]))
                except ShopFailed as error:
                    self.client.query("CountOrders", search=updated_since(start))  # In an outage, this raises too.
                    batch.unreadable[Reference("order", digits(node["id"]))] = str(error)
            yield batch

    def changed(self, operation: str, since: str) -> Iterator[tuple[ShopifyJson, str]]:
        """Each page, with the time from which to read once it is stored."""
        settled, reached = timezone.now() - OVERLAP, datetime.fromisoformat(since)
        while True:
            searched_from, count = reached, 0
            for answer in self.client.pages(operation, search=updated_since(search_time(searched_from))):
                page = answer["page"]
                times = [datetime.fromisoformat(node["updatedAt"]) for node in page["nodes"]]
                # The earliest, as any record may have been changed again since the index sorted it.
                reached, count = max(reached, min(times, default=reached)), count + len(times)
                if not page["pageInfo"]["hasNextPage"]:
                    end = max(reached, max(times) + timedelta(seconds=1)) if times else reached
                    yield answer, search_time(min(end, settled))
                    return
                yield answer, search_time(min(reached, settled))
                self.client.leave_reserve()
                if count >= OBJECTS_PER_SEARCH and reached > searched_from:
                    break

    def one(self, reference: Reference) -> Batch:
        batch = Batch()
        if reference.kind == "product":
            answer = self.client.query("Product", id=gid("Product", reference.id))
            if answer["product"]:
                return self.products([answer["product"]], answer["shop"]["currencyCode"])
            batch.gone.append(reference)
        elif reference.kind == "customer":
            customer = self.client.query("Customer", id=gid("Customer", reference.id))["customer"]
            if customer:
                batch.customers.append(customer_record(customer))
        # Without this scope, an order over 60 days old looks just like a deleted one.
        elif not self.add_order(batch, reference.id) and "read_all_orders" in granted_scopes(self.client):
            batch.gone.append(reference)
        return batch

    def products(self, products: list[ShopifyJson], currency: str) -> Batch:
        """A draft or an archived product is withdrawn like a deleted one."""
        sold = [product for product in products if product["status"] in ("ACTIVE", "UNLISTED")]
        self.skus.look_up(each for product in sold for each in self.client.whole(product, "variants", "MoreVariants"))
        return Batch(
            products=[product_record(product, currency, self.skus) for product in sold],
            gone=[Reference("product", digits(each["id"])) for each in products if each not in sold],
        )

    def add_order(self, batch: Batch, shop_id: str) -> bool:
        """Whether the shop shows it."""
        try:
            order = self.order(shop_id)
            if not order:
                return False
            batch.orders.append(order)
        except Unreadable as error:
            batch.unreadable[Reference("order", shop_id)] = str(error)
        return True

    def order(self, shop_id: str) -> ShopOrder | None:
        answer = self.client.query("Order", id=gid("Order", shop_id))
        order = answer["order"]
        if not order:
            return None
        lines = self.client.whole(order, "lineItems", "MoreLines")
        for parcel in order["fulfillments"]:
            self.client.whole(parcel, "events", "MoreEvents")
            self.client.whole(parcel, "fulfillmentLineItems", "MoreShippedLines")
        for request in self.client.whole(order, "returns", "MoreReturns"):
            self.client.whole(request, "returnLineItems", "MoreReturnedLines")
        self.skus.look_up(line["variant"] for line in lines if line["variant"])
        for line in lines:
            variant = line["variant"]
            line["reference"] = (
                self.skus.of(variant) if variant else (line["sku"] or f"item-{digits(line['id'])}")[:200]
            )
        try:
            found = shop_order(order, self.skus)
        except (KeyError, TypeError, ValueError, ArithmeticError) as error:
            message = _("Shopify's answer for order %(number)s makes no sense (%(error)r).")
            raise Unreadable(message % {"number": order["name"], "error": error}) from error
        if "replaces" in found.record and found.record["status"] == "unpaid":
            details = self.client.query("LinkToPay", id=order["id"])["order"]["paymentCollectionDetails"]
            found.record["pay_url"] = web_address_in(details["additionalPaymentCollectionUrl"])
        return found

    def newest_orders(self, customer_id: str) -> list[ShopOrder]:
        search = f"customer_id:{customer_id}" if customer_id.isdecimal() else f"email:{quoted(customer_id)}"
        batch = Batch()
        for node in self.client.query("NewestOrders", search=search)["orders"]["nodes"]:
            self.add_order(batch, digits(node["id"]))
        # Search matches loosely, and gives everything for a filter that it does not know.
        return [order for order in batch.orders if order.buyer["id"] == customer_id]


def granted_scopes(client: Client) -> set[str]:
    """A scope to write includes the one to read."""
    handles = {scope["handle"] for scope in client.query("Access")["currentAppInstallation"]["accessScopes"]}
    return handles | {handle.replace("write_", "read_", 1) for handle in handles}
