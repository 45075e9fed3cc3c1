"""What the database holds, as records: its rows, and the snapshots of what the shop's system last said.

Nothing here is validated again. What staff typed, or an earlier release took in, has to open as it is.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, partial
from typing import Any, cast, get_args

from django.db.models import Model
from pydantic import AwareDatetime, JsonValue
from pydantic_core import to_jsonable_python

from orders.common.bulk import children
from orders.models import (
    Customer,
    Line,
    Order,
    Payment,
    PaymentMethod,
    Product,
    Return,
    Shipment,
    ShippingRate,
    TrackingEvent,
)
from orders.store.records import (
    AnyRecord,
    CustomerRecord,
    EventRecord,
    LineRecord,
    MethodRecord,
    OrderRecord,
    PaymentRecord,
    ProductRecord,
    RateRecord,
    ReturnRecord,
    ShipmentRecord,
    VariantRecord,
)
from orders.validation import Record

ORDER_PARTS = ("lines", "payments", "shipments__events", "returns")
BLANKS: tuple[object, ...] = (None, "", {})


def customer_record(customer: Customer) -> CustomerRecord:
    return customer_with(customer, customer.payment_methods.all())


def customer_records(customers: list[Customer]) -> list[CustomerRecord]:
    methods = children(PaymentMethod.objects.all(), "customer_id", customers)
    return [customer_with(customer, methods[customer.pk]) for customer in customers]


def customer_with(customer: Customer, methods: Iterable[PaymentMethod]) -> CustomerRecord:
    records = [record_of(MethodRecord, method, id=method.code) for method in methods]
    return record_of(CustomerRecord, customer, payment_methods=records)


def product_record(product: Product) -> ProductRecord:
    variants = [record_of(VariantRecord, variant) for variant in product.variants.all()]
    return record_of(ProductRecord, product, variants=variants)


def rate_record(rate: ShippingRate) -> RateRecord:
    return record_of(RateRecord, rate)


def order_record(order: Order) -> OrderRecord:
    """For several orders, prefetch `ORDER_PARTS`."""
    return order_with(order, order.lines.all(), order.payments.all(), order.shipments.all(), order.returns.all())


def order_records(orders: list[Order]) -> list[OrderRecord]:
    lines = children(Line.objects.all(), "order_id", orders)
    payments = children(Payment.objects.all(), "order_id", orders)
    shipments = children(Shipment.objects.prefetch_related("events"), "order_id", orders)
    returns = children(Return.objects.all(), "order_id", orders)
    return [
        order_with(each, lines[each.pk], payments[each.pk], shipments[each.pk], returns[each.pk]) for each in orders
    ]


def order_with(
    order: Order,
    lines: Iterable[Line],
    payments: Iterable[Payment],
    shipments: Iterable[Shipment],
    returns: Iterable[Return],
) -> OrderRecord:
    return record_of(
        OrderRecord,
        order,
        customer=order.customer_id,
        lines=[line_record(line) for line in lines],
        payments=[payment_record(entry) for entry in payments],
        shipments=[shipment_record(parcel) for parcel in shipments],
        returns=[return_record(entry) for entry in returns],
    )


def line_record(line: Line) -> LineRecord:
    return record_of(LineRecord, line)


def payment_record(entry: Payment) -> PaymentRecord:
    return record_of(PaymentRecord, entry, id=entry.reference or None)


def shipment_record(parcel: Shipment) -> ShipmentRecord:
    return record_of(ShipmentRecord, parcel, events=[event_record(event) for event in parcel.events.all()])


def event_record(event: TrackingEvent) -> EventRecord:
    record = record_of(EventRecord, event)
    if event.utc_offset is not None:
        record.at = event.local_time
    return record


def return_record(entry: Return) -> ReturnRecord:
    return record_of(ReturnRecord, entry)


def record_of(kind: type[AnyRecord], row: Model, **given: object) -> AnyRecord:
    """Each field that is not `given` comes from the column of its name. An optional one that is blank is `None`."""
    values, optional = dict(given), unsaid(kind)
    for name in kind.model_fields:
        if name not in given:
            value = getattr(row, name)
            is_blank = value is False or value in BLANKS
            values[name] = None if name in optional and is_blank else value
    return restored(kind, values)


def snapshot(record: Record) -> str:
    """For the column `imported`."""
    return record.model_dump_json(exclude_none=True)


def last_imported_customer(customer: Customer) -> CustomerRecord:
    """Signing in leaves a snapshot with only a name and an e-mail address."""
    return restored(CustomerRecord, {"id": customer.pk} | json.loads(customer.imported or "{}"))


def last_imported_order(imported: str) -> OrderRecord | None:
    """Not for a connected shop's order, whose snapshot is only its status."""
    return restored(OrderRecord, {"lines": []} | json.loads(imported)) if imported else None


def status_snapshot(status: str) -> str:
    return json.dumps({"status": status})


def last_status_in_the_shop(order: Order) -> str | None:
    return json.loads(order.imported).get("status") if order.shop_id and order.imported else None


def as_json(value: object) -> JsonValue:
    """A record, or any part of one."""
    return to_jsonable_python(value, exclude_none=True)


def restored(kind: type[AnyRecord], values: Mapping[str, object]) -> AnyRecord:
    """The reverse of `as_json`. A value that has its type already stays as it is."""
    typed = {**unsaid(kind), **values}
    for name, read in readers(kind).items():
        value = typed.get(name)
        if isinstance(value, list):
            typed[name] = [read(each) for each in value]
        elif value is not None:
            typed[name] = read(value)
    return cast(AnyRecord, kind.model_construct(_fields_set=None, **typed))


@cache
def unsaid(kind: type[Record]) -> dict[str, None]:
    """pydantic would work out each of these defaults again for every record."""
    return {name: None for name, field in kind.model_fields.items() if field.default is None}


@cache
def readers(kind: type[Record]) -> dict[str, Callable[[Any], object]]:
    """For the fields that JSON has no type for: amounts, times and other records."""
    found: dict[str, Callable[[Any], object]] = {}
    for name, field in kind.model_fields.items():
        held = field.annotation
        while get_args(held):  # From `list[LineRecord] | None` to `LineRecord`.
            held = get_args(held)[0]
        if held is Decimal:
            found[name] = Decimal
        elif held is AwareDatetime:
            found[name] = read_time
        elif isinstance(held, type) and issubclass(held, Record):
            found[name] = partial(read_part, held)
    return found


def read_time(value: str | datetime) -> datetime:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment.astimezone(UTC)


def read_part(kind: type[Record], value: dict[str, object] | Record) -> Record:
    return restored(kind, value) if isinstance(value, dict) else value
