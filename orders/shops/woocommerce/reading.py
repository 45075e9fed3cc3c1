"""Turns the shop's lists into batches, fetching what a list leaves out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property

from django.conf import settings
from django.utils.translation import gettext as _
from redis import RedisError

from orders.common.cache import shared_cache
from orders.money import round_money
from orders.shops.base import Batch, Reference, ShopFailed, ShopOrder, Unreadable
from orders.shops.woocommerce import client, notes
from orders.shops.woocommerce.digital import DigitalGoods
from orders.shops.woocommerce.fields import REPLACES_ID, WooJson, entries, full_name, is_picked_up, meta, number, text
from orders.shops.woocommerce.minimum_spends import MinimumSpends
from orders.shops.woocommerce.order_records import has_fulfilments, method_of, order_record
from orders.shops.woocommerce.skus import Skus
from orders.store.shop_format import (
    AddressJson,
    CustomerJson,
    OrderJson,
    ProductJson,
    VariantJson,
    present,
)

GRAMS = {"g": Decimal(1), "kg": Decimal(1000), "oz": Decimal("28.3495"), "lbs": Decimal("453.592")}
SECONDS_TO_KEEP_GATEWAYS = 300


@contextmanager
def listing_faults(batch: Batch, reference: Reference) -> Iterator[None]:
    """Plug-ins can put anything in a record, and one such record must not stop the rest."""
    try:
        yield
    except Unreadable as error:
        batch.unreadable[reference] = str(error)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        message = _("WooCommerce sent it in a form that cannot be read (%(error)s).")
        batch.unreadable[reference] = message % {"error": repr(error)[:200]}


def is_on_sale(item: WooJson) -> bool:
    return item.get("status") == "publish" and item.get("purchasable", True) and item["stock_status"] != "outofstock"


def description_of(product: WooJson) -> str:
    """The short parts come first, as a search's answer cuts it off."""
    attributes = [
        f"{text(each['name'])}: {', '.join(map(text, each['options']))}"
        for each in product.get("attributes") or []
        if each.get("visible") and each.get("options")
    ]
    short, long = (text(product.get(name), 20_000) for name in ("short_description", "description"))
    return "\n".join(dict.fromkeys(filter(None, [short, *attributes, long])))[:20_000]


class Reader:
    """It serves one reading, and asks only once for what its records have in common."""

    def __init__(self) -> None:
        self.skus = Skus()
        self.digital = DigitalGoods()
        self.minimum_spends = MinimumSpends()
        self.regions: dict[str, dict[str, str]] = {}

    @cached_property
    def refunding_gateways(self) -> set[str]:
        """Kept between readings, so that a waiting customer is spared the request."""
        key = f"gateways:{settings.WOOCOMMERCE_URL}"
        gateways = None
        with suppress(RedisError):
            gateways = shared_cache().get(key)
        if gateways is None:
            gateways = list(client.get_all("payment_gateways", _fields="id,method_supports"))
            with suppress(RedisError):
                shared_cache().set(key, gateways, SECONDS_TO_KEEP_GATEWAYS)
        return {gateway["id"] for gateway in gateways if "refunds" in entries(gateway.get("method_supports"))}

    @cached_property
    def currency(self) -> str:
        return str(client.get("settings/general/woocommerce_currency")["value"])

    @cached_property
    def grams_per_unit(self) -> Decimal:
        with suppress(client.Missing):
            return GRAMS.get(client.get("settings/products/woocommerce_weight_unit")["value"], Decimal())
        return Decimal()

    def batch(self, kind: str, records: list[WooJson]) -> Batch:
        if kind == "orders":
            return self.orders(records)
        return self.products(records) if kind == "products" else self.customers(records)

    def one(self, reference: Reference) -> Batch:
        kind = f"{reference.kind}s"
        try:
            record = client.get(f"{kind}/{int(reference.id)}")
        except client.Missing as error:
            if not error.is_deleted:
                raise
            return Batch(gone=[reference])
        if record.get("type") == "variation":
            return self.one(Reference("product", str(record["parent_id"])))
        return self.orders([record], with_all_notes=True) if kind == "orders" else self.batch(kind, [record])

    def one_by_one(self, references: list[Reference]) -> Batch:
        """Finds the records that the shop breaks on, and reads the rest."""
        batch = Batch()
        for reference in references:
            try:
                found = self.one(reference)
            except ShopFailed as error:
                self.require_a_working_shop(reference)
                found = Batch(unreadable={reference: str(error)})
            batch.orders += found.orders
            batch.products += found.products
            batch.customers += found.customers
            batch.gone += found.gone
            batch.unreadable |= found.unreadable
        return batch

    def require_a_working_shop(self, failed: Reference) -> object:
        """Asks for what all such records need. If that fails too, the fault is not this record's."""
        client.get_page(f"{failed.kind}s", per_page=1, _fields="id")
        return self.refunding_gateways if failed.kind == "order" else (self.currency, self.grams_per_unit)

    def region(self, country: str, state: str) -> str:
        """People know `TX`, but not WooCommerce's own codes, such as `CN2` for Beijing."""
        if not re.fullmatch(r"[A-Z]{2}", country) or not re.fullmatch(rf"{country}(-\w+|\d+)", state):
            return state
        if country not in self.regions:
            states = []
            with suppress(client.Missing):
                states = client.get(f"data/countries/{country}")["states"]
            self.regions[country] = {each["code"]: text(each["name"]) for each in states}
        return self.regions[country].get(state, state)

    def address(self, record: WooJson) -> AddressJson | None:
        billing = record.get("billing") or {}
        for place in (record.get("shipping") or {}, billing):
            line1, country = text(place.get("address_1")), text(place.get("country"))
            if line1 and country:
                return present(
                    AddressJson(
                        name=full_name(place),
                        phone=text(place.get("phone") or billing.get("phone")),
                        company=text(place.get("company")),
                        line1=line1,
                        line2=text(place.get("address_2")),
                        city=text(place.get("city")),
                        region=self.region(country, text(place.get("state"))),
                        postal_code=text(place.get("postcode")),
                        country=country,
                    )
                )
        return None

    def customer(self, account: WooJson) -> CustomerJson:
        billing = account.get("billing") or {}
        return present(
            CustomerJson(
                id=str(account["id"]),
                name=full_name(account) or full_name(billing),
                email=text(account.get("email")),
                phone=text(billing.get("phone")),
                address=self.address(account),
            )
        )

    def customers(self, accounts: list[WooJson]) -> Batch:
        batch = Batch()
        for account in accounts:
            with listing_faults(batch, Reference("customer", str(account["id"]))):
                batch.customers.append(self.customer(account))
        return batch

    def buyer(self, order: WooJson, accounts: dict[int, WooJson]) -> CustomerJson:
        """The address typed at the checkout proves nothing, so it never becomes an account's own."""
        account_id = order["customer_id"]
        if account_id:
            return self.customer(accounts[account_id]) if account_id in accounts else {"id": str(account_id)}
        billing = order.get("billing") or {}
        typed = str(billing.get("email") or "").strip().lower()
        email = typed if "@" in typed else ""
        first_order = text(meta(order).get(REPLACES_ID)) or order["id"]
        return present(CustomerJson(id=email or f"guest-{first_order}", name=full_name(billing), email=email))

    def order(self, order: WooJson, accounts: dict[int, WooJson], *, with_notes: bool) -> ShopOrder:
        path, refunds, fulfilments = f"orders/{order['id']}", [], []
        if order.get("refunds"):
            refunds = sorted(client.get_all(f"{path}/refunds"), key=lambda refund: refund["id"])
        if has_fulfilments(order):
            with suppress(client.Missing):  # The feature has been switched off since.
                fulfilments = [f for f in client.get_all(f"{path}/fulfillments") if f["is_fulfilled"] in ("1", True)]
        skus = {line["id"]: self.skus.of_line(line) for line in order["line_items"]}
        buyer, method = self.buyer(order, accounts), method_of(order)
        digital = {line["id"] for line in order["line_items"] if self.digital.holds(line)}
        record = order_record(order, refunds, fulfilments, skus, digital)
        record |= OrderJson(pick_up=is_picked_up(order), minimum_spends=self.minimum_spends.of(order))
        if with_notes:
            record["shop_notes"] = notes.to_the_buyer(order)
        return ShopOrder(
            id=str(order["id"]),
            record=record | present(OrderJson(customer=buyer["id"], address=self.address(order))),
            buyer=buyer | CustomerJson(payment_methods=[method]) if method else buyer,
            can_refund=bool(order.get("date_paid_gmt")) and order.get("payment_method") in self.refunding_gateways,
            native=order | {"refunds": refunds},
        )

    def orders(self, orders: list[WooJson], *, with_all_notes: bool = False) -> Batch:
        batch, accounts = Batch(), {}
        batch.gone = [Reference("order", str(order["id"])) for order in orders if order.get("status") == "trash"]
        orders = [order for order in orders if order.get("status") not in ("trash", "checkout-draft", "auto-draft")]
        ids = sorted({str(order["customer_id"]) for order in orders if order.get("customer_id")})
        if ids:
            accounts = {each["id"]: each for each in client.get_all("customers", include=",".join(ids), role="all")}
        lines = [line for order in orders for line in entries(order.get("line_items")) if isinstance(line, dict)]
        self.skus.look_up(lines)
        self.digital.look_up(lines)
        for order in orders:
            with listing_faults(batch, Reference("order", str(order["id"]))):
                with_notes = with_all_notes or notes.are_worth_a_request(order)
                batch.orders.append(self.order(order, accounts, with_notes=with_notes))
        return batch

    def variations(self, product_id: int) -> dict[str, WooJson]:
        """By SKU."""
        found = list(client.get_all(f"products/{product_id}/variations", orderby="id", order="asc"))
        self.skus.look_up(found)
        return {self.skus.of(each, each["id"]): each for each in found}

    def variant(self, sku: str, item: WooJson) -> VariantJson:
        chosen = [each for each in item.get("attributes") or [] if "option" in each]
        price, regular = (round_money(number(item.get(name)), self.currency) for name in ("price", "regular_price"))
        return present(
            VariantJson(
                sku=sku,
                options={text(each["name"]): text(each["option"]) for each in chosen},
                price=str(price),
                regular_price=str(regular) if regular > price else None,
                currency=self.currency,
                available=bool(is_on_sale(item)),
                backordered=item["stock_status"] == "onbackorder",
                weight_grams=round(number(item.get("weight")) * self.grams_per_unit) or None,
            )
        )

    def product(self, product: WooJson) -> ProductJson:
        key = product["id"]
        items = self.variations(key) if product.get("variations") else {self.skus.of(product, key): product}
        return present(
            ProductJson(
                id=str(key),
                name=text(product["name"], 2000),
                description=description_of(product),
                url=product.get("permalink"),
                image_url=next((image["src"] for image in product.get("images") or []), None),
                tags=[text(tag["name"]) for tag in product.get("tags") or []],
                hidden=product.get("catalog_visibility") == "hidden",
                variants=[self.variant(sku, item) for sku, item in items.items() if item["price"] not in ("", None)],
            )
        )

    def products(self, products: list[WooJson]) -> Batch:
        batch = Batch()
        self.skus.look_up(products)
        for product in products:
            reference = Reference("product", str(product["id"]))
            # Customers must not learn of a draft, or of a private product, from the chat.
            if product.get("status") != "publish" or product.get("post_password"):
                batch.gone.append(reference)
                continue
            with listing_faults(batch, reference):
                batch.products.append(self.product(product))
        return batch
