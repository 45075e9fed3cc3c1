"""Database rows as plain data in the shop format."""

import hashlib
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import msgspec
from django.db import connection, models, transaction

from orders.models import Customer, Order, Product, ShippingRate

# One record, or a part of one. `orders.store.records` defines the fields, and validates them on the way in.
Data = dict[str, Any]
ORDER_VALUES = (
    "status",
    "currency",
    "total",
    "shipping_fee",
    "discount",
    "tax",
    "placed_at",
    "delivered_at",
    "address",
)
LINE_VALUES = ("sku", "options", "quantity", "unit_price", "total", "shipped_quantity")
ORDER_PARTS = ("lines", "payments", "shipments__events", "returns")


def plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return str(value) if isinstance(value, Decimal) else value


def digest(data: object) -> str:
    return hashlib.sha256(msgspec.json.encode(data, order="sorted")).hexdigest()[:16]


def pick(row: models.Model, *names: str) -> Data:
    """The named fields that hold something."""
    return {name: plain(value) for name in names if (value := getattr(row, name)) not in (None, "", {})}


def customer_data(customer: Customer) -> Data:
    methods = [
        {"id": method.code} | pick(method, "kind", "label", "balance", "currency")
        for method in customer.payment_methods.all()
    ]
    return pick(customer, "id", "name", "email", "phone", "wechat_openid", "address") | {"payment_methods": methods}


def product_data(product: Product) -> Data:
    fields = ("sku", "options", "price", "currency", "available", "weight_grams")
    variants = [pick(variant, *fields) for variant in product.variants.all()]
    return {
        "id": product.id,
        "name": product.name,
        **pick(product, "description", "url", "image_url"),
        "variants": variants,
    }


def rate_data(rate: ShippingRate) -> Data:
    return pick(rate, "id", "zone", "countries", "regions", "max_weight_grams", "fee", "currency", "free_from")


def order_data(order: Order) -> Data:
    return {
        "number": order.number,
        "customer": order.customer_id,
        **pick(order, *ORDER_VALUES),
        "lines": [{"name": line.name} | pick(line, *LINE_VALUES) for line in order.lines.all()],
        "payments": [pick(entry, "kind", "amount", "method") for entry in order.payments.all()],
        "shipments": [
            pick(parcel, "tracking_number", "carrier", "status")
            | {"events": [pick(e, "at", "place") | {"description": e.description} for e in parcel.events.all()]}
            for parcel in order.shipments.all()
        ],
        "returns": [
            pick(r, "kind", "status", "method", "items", "reason", "price_difference") for r in order.returns.all()
        ],
    }


def export_shop() -> Iterator[str]:
    """The whole shop as JSON, a record at a time, so that memory does not grow with it."""
    sections: dict[str, tuple[models.QuerySet, Callable[..., Data]]] = {
        "customers": (Customer.objects.defer("imported").prefetch_related("payment_methods"), customer_data),
        "products": (Product.objects.prefetch_related("variants"), product_data),
        "orders": (Order.objects.defer("imported").prefetch_related(*ORDER_PARTS), order_data),
        "shipping_rates": (ShippingRate.objects.all(), rate_data),
    }
    with transaction.atomic():
        if connection.vendor == "postgresql" and len(connection.atomic_blocks) == 1:
            # One snapshot, or a change confirmed meanwhile could show in a ledger but not in a balance.
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for position, (name, (rows, as_data)) in enumerate(sections.items()):
            yield f'{"," if position else "{"}\n"{name}": ['
            for count, row in enumerate(rows.order_by("pk").iterator(500)):
                yield f"{',' if count else ''}\n{json.dumps(as_data(row), ensure_ascii=False)}"
            yield "\n]"
        yield "\n}\n"
