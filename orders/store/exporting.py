"""Database rows as JSON in the shop format, for what leaves the application: exports, webhooks and tools' results."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import cast

import msgspec
from django.db import connection, models, transaction

from orders.common.bulk import pages
from orders.models import Customer, DiscountCode, Order, Product, ShippingRate
from orders.money import tidy
from orders.store import stored
from orders.store.records import CodeRecord
from orders.store.shop_format import CustomerJson, OrderJson, ProductJson
from orders.store.stored import BLANKS, as_json
from orders.validation import Record


def digest(data: object) -> str:
    return hashlib.sha256(msgspec.json.encode(data, order="sorted")).hexdigest()[:16]


def digest_of_record(record: Record) -> str:
    """Fields at `None` are left out, so a new optional field changes no digest that is stored."""
    data = cast(OrderJson, as_json(record))
    for parcel in data.get("shipments", []):
        for event in parcel.get("events", []):  # An instant is the same news in any zone.
            event["at"] = str(as_json(stored.read_time(event["at"])))
    return digest(data)


def pick(row: models.Model, *names: str) -> dict[str, object]:
    """The named fields that hold something."""
    values = {name: getattr(row, name) for name in names}
    return {name: as_json(value) for name, value in values.items() if value not in BLANKS}


def customer_data(customer: Customer) -> CustomerJson:
    return cast(CustomerJson, as_json(stored.customer_record(customer)))


def product_data(product: Product) -> ProductJson:
    return cast(ProductJson, as_json(stored.product_record(product)))


def rate_data(rate: ShippingRate) -> object:
    return as_json(stored.rate_record(rate))


def code_data(code: DiscountCode) -> object:
    percent = None if code.percent is None else tidy(code.percent)
    return as_json(stored.record_of(CodeRecord, code, percent=percent, conditions=code.conditions or None))


def order_data(order: Order) -> OrderJson:
    return cast(OrderJson, as_json(stored.order_record(order)))


def export_shop() -> Iterator[str]:
    """The whole shop as JSON, a page at a time, so that memory does not grow with it."""
    sections: dict[str, tuple[models.QuerySet, Callable[..., Iterable[object]]]] = {
        "customers": (Customer.objects.defer("imported"), stored.customer_records),
        "products": (Product.objects.prefetch_related("variants"), partial(map, product_data)),
        "orders": (Order.objects.defer("imported"), stored.order_records),
        "shipping_rates": (ShippingRate.objects.all(), partial(map, rate_data)),
        "discount_codes": (DiscountCode.objects.all(), partial(map, code_data)),
    }
    with transaction.atomic():
        if connection.vendor == "postgresql" and len(connection.atomic_blocks) == 1:
            # One snapshot, or a change confirmed meanwhile could show in a ledger but not in a balance.
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for position, (name, (rows, as_records)) in enumerate(sections.items()):
            yield f'{"," if position else "{"}\n"{name}": ['
            for count, record in enumerate(chain.from_iterable(map(as_records, pages(rows, 500)))):
                yield f"{',' if count else ''}\n{json.dumps(as_json(record), ensure_ascii=False)}"
            yield "\n]"
        yield "\n}\n"
