"""The one writer: merged records in, rows out, a batch at a time. The caller holds the rows' locks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Generic, Literal, TypedDict

from django.db.models import JSONField, Model

from orders.common.bulk import insert
from orders.common.text import fold, number_key
from orders.models import (
    Customer,
    DiscountCode,
    HistoryEntry,
    ImportConflict,
    Line,
    Order,
    Payment,
    PaymentMethod,
    Product,
    Return,
    Shipment,
    ShippingRate,
    TrackingEvent,
    Variant,
)
from orders.models.catalogue import index_products
from orders.models.parcels import utc_offset_of
from orders.store import stored
from orders.store.merge.three_way import Conflict
from orders.store.records import (
    AnyRecord,
    CodeRecord,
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

Row = dict[str, object]


class Source(TypedDict, total=False):
    """The columns that say where a record came from. The entries of one batch set the same ones."""

    imported: str
    import_digest: str
    import_digests: list[str]
    from_sheet: bool
    from_shop: bool
    shop_id: str
    read_at: datetime


@dataclass
class Entry(Generic[AnyRecord]):
    record: AnyRecord
    source: Source


@dataclass
class OrderEntry(Entry[OrderRecord]):
    row: Order | None = None  # With `ORDER_PARTS`, if the order is here already.
    changed: Sequence[str] = ()  # The fields to name in its history.
    withdrawn_returns: Sequence[Return] = ()


@cache
def columns(kind: type[Record], table: type[Model]) -> dict[str, bool]:
    """The record's fields that are columns of the table, each with whether it holds JSON."""
    own = [field for field in table._meta.concrete_fields if not field.is_relation and not field.auto_created]
    return {field.name: isinstance(field, JSONField) for field in own if field.name in kind.model_fields}


def row_of(record: Record, table: type[Model], **others: object) -> Row:
    """A column that is left out gets its default."""
    values = vars(record)
    for name, holds_json in columns(type(record), table).items():
        value = values[name]
        if value is not None:
            others[name] = stored.as_json(value) if holds_json else value
    return others


def event_row(event: EventRecord) -> Row:
    return row_of(event, TrackingEvent, utc_offset=utc_offset_of(event.at))


def upsert(
    table: type[Model], kind: type[Record], rows: list[Row], key: list[str], also: Sequence[str] = ()
) -> list[int | str]:
    # Postgres takes a stronger lock to set a unique column, even to the value that it has.
    fixed = {*key, *(field.name for field in table._meta.concrete_fields if field.unique)}
    return insert(table, rows, key=key, update=[name for name in (*columns(kind, table), *also) if name not in fixed])


def source_columns(entries: Sequence[Entry]) -> list[str]:
    return list(entries[0].source) if entries else []


def write_customers(entries: list[Entry[CustomerRecord]]) -> None:
    customers = [row_of(entry.record, Customer, **entry.source) for entry in entries]
    upsert(Customer, CustomerRecord, customers, ["id"], source_columns(entries))
    methods = [
        row_of(method, PaymentMethod, customer_id=entry.record.id, code=method.id)
        for entry in entries
        for method in entry.record.payment_methods or []
    ]
    upsert(PaymentMethod, MethodRecord, methods, ["customer_id", "code"])


def write_products(entries: list[Entry[ProductRecord]]) -> None:
    products = [row_of(entry.record, Product, **entry.source) for entry in entries]
    upsert(Product, ProductRecord, products, ["id"], source_columns(entries))
    # A variant that its product no longer lists stays on record for old orders, but cannot be chosen.
    ids = [entry.record.id for entry in entries]
    Variant.objects.filter(product__id__among=ids).update(available=False)
    variants = [
        row_of(variant, Variant, product_id=entry.record.id) for entry in entries for variant in entry.record.variants
    ]
    holders = Variant.objects.filter(sku__among=[row["sku"] for row in variants]).values_list("product", flat=True)
    changed = {*ids, *holders}  # A SKU may be leaving another product.
    upsert(Variant, VariantRecord, variants, ["sku"], ["product_id"])
    index_products(changed)


def write_rates(entries: list[Entry[RateRecord]]) -> None:
    rates = [row_of(entry.record, ShippingRate, **entry.source) for entry in entries]
    upsert(ShippingRate, RateRecord, rates, ["id"], source_columns(entries))


def write_codes(entries: list[Entry[CodeRecord]]) -> None:
    codes = [row_of(entry.record, DiscountCode, key=fold(entry.record.code), **entry.source) for entry in entries]
    upsert(DiscountCode, CodeRecord, codes, ["key"], source_columns(entries))


def write_conflicts(customer_id: str, order: Order | None, conflicts: list[Conflict]) -> None:
    if any(conflict.stops_refunds for conflict in conflicts):  # Staff are asked only about the latest ledger.
        ImportConflict.objects.filter(order=order, stops_refunds=True, settled=False).delete()
    ImportConflict.objects.bulk_create(
        ImportConflict(
            customer_id=customer_id,
            order=order,
            field=conflict.field,
            ours=stored.as_json(conflict.ours),
            theirs=stored.as_json(conflict.theirs),
            import_won=conflict.import_won,
            stops_refunds=conflict.stops_refunds,
        )
        for conflict in conflicts
    )


def write_orders(entries: list[OrderEntry], *, key: Literal["number", "shop_id"]) -> None:
    orders = [
        row_of(e.record, Order, number_key=number_key(e.record.number), customer_id=e.record.customer, **e.source)
        for e in entries
    ]
    parts = OrderParts()
    for pk, entry in zip(upsert(Order, OrderRecord, orders, [key], source_columns(entries)), entries, strict=True):
        record, row = entry.record, entry.row
        parts.lines(pk, record.lines, list(row.lines.all()) if row else [])
        parts.ledger(pk, record.payments or [], list(row.payments.all()) if row else [])
        parts.shipments(pk, record.shipments or [], list(row.shipments.all()) if row else [])
        parts.returns(pk, record.returns or [], list(row.returns.all()) if row else [], entry.withdrawn_returns)
    parts.write()
    HistoryEntry.objects.bulk_create(
        HistoryEntry(
            order=e.row, customer_id=e.record.customer, actor="import", change="import", details={"fields": e.changed}
        )
        for e in entries
        if e.changed
    )


class OrderParts:
    """Collects the rows to add and remove for a batch of orders. Rows that are already right stay as they are."""

    def __init__(self) -> None:
        self.added: defaultdict[type[Model], list[Row]] = defaultdict(list)
        self.removed: defaultdict[type[Model], list[int]] = defaultdict(list)
        self.parcels: list[Row] = []
        self.new_events: list[list[Row]] = []  # A list for each of `parcels`.

    def lines(self, order_id: int | str, wanted: list[LineRecord], rows: list[Line]) -> None:
        if wanted != [stored.line_record(row) for row in rows]:
            self.removed[Line] += [row.pk for row in rows]
            self.added[Line] += [row_of(line, Line, order_id=order_id) for line in wanted]

    def ledger(self, order_id: int | str, wanted: list[PaymentRecord], rows: list[Payment]) -> None:
        missing, unwanted = list(wanted), []
        # Of two equal entries, the one that was made here is the one to keep.
        for row in sorted(rows, key=lambda row: not row.made_here):
            entry = stored.payment_record(row)
            if entry in missing:
                missing.remove(entry)
            else:
                unwanted.append(row)
        for row in unwanted:
            entry = stored.payment_record(row)
            corrected = [each for each in missing if each == entry.model_copy(update={"amount": each.amount})]
            if row.made_here and corrected:  # The shop paid another amount, but it is still our entry.
                missing.remove(corrected[0])
                Payment.objects.filter(pk=row.pk).update(amount=corrected[0].amount)
            else:
                self.removed[Payment].append(row.pk)
        self.added[Payment] += [
            row_of(entry, Payment, order_id=order_id, reference=entry.id or "") for entry in missing
        ]

    def shipments(self, order_id: int | str, wanted: list[ShipmentRecord], rows: list[Shipment]) -> None:
        known = {row.tracking_number: row for row in rows}
        for parcel in wanted:
            row = known.pop(parcel.tracking_number, None)
            seen = {(event.at, event.description) for event in row.events.all()} if row else set()
            events = [event for event in parcel.events or [] if (event.at, event.description) not in seen]
            self.parcels.append(row_of(parcel, Shipment, order_id=order_id))
            self.new_events.append([event_row(event) for event in events])
        self.removed[Shipment] += [row.pk for row in known.values()]

    def returns(
        self, order_id: int | str, wanted: list[ReturnRecord], rows: list[Return], withdrawn: Sequence[Return]
    ) -> None:
        """`wanted` begins with the rows that stay, in their order."""
        kept = [row for row in rows if row not in withdrawn]
        for row, record in zip(kept, wanted, strict=False):
            if row.status != record.status:
                Return.objects.filter(pk=row.pk).update(status=record.status)
        self.removed[Return] += [row.pk for row in withdrawn]
        self.added[Return] += [row_of(record, Return, order_id=order_id) for record in wanted[len(kept) :]]

    def write(self) -> None:
        for table, ids in self.removed.items():
            if ids:
                table._default_manager.filter(pk__in=ids).delete()
        parcel_ids = upsert(Shipment, ShipmentRecord, self.parcels, ["order_id", "tracking_number"])
        for pk, events in zip(parcel_ids, self.new_events, strict=True):
            self.added[TrackingEvent] += [event | {"shipment_id": pk} for event in events]
        for table, rows in self.added.items():
            insert(table, rows)
