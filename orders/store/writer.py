"""Writes shop-format data to the database, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from django.db.models import Model

from orders.common.bulk import insert
from orders.common.text import number_key
from orders.models import Customer, Line, Order, Payment, PaymentMethod, Return, Shipment, TrackingEvent
from orders.store.exporting import LINE_VALUES, ORDER_VALUES, Data, pick
from orders.store.merge.ledger import without

IMPORT_FIELDS = ("imported", "import_digests")
CUSTOMER_FIELDS = ("name", "email", "phone", "wechat_openid", "address", *IMPORT_FIELDS)
METHOD_FIELDS = ("kind", "label", "balance", "currency")
ORDER_FIELDS = (*ORDER_VALUES, *IMPORT_FIELDS)
PARCEL_FIELDS = ("carrier", "status")


def only(data: Data, names: Iterable[str]) -> Data:
    return {name: data[name] for name in names if name in data}


def write_customers(records: list[Data]) -> None:
    insert(Customer, [only(record, ["id", *CUSTOMER_FIELDS]) for record in records], key=["id"], update=CUSTOMER_FIELDS)
    methods = [
        {"customer_id": record["id"], "code": method["id"]} | only(method, METHOD_FIELDS)
        for record in records
        for method in record.get("payment_methods", [])
    ]
    insert(PaymentMethod, methods, key=["customer_id", "code"], update=METHOD_FIELDS)


class OrderWriter:
    """Collects the rows to add and remove for a batch of orders. Rows that are already right stay as they are."""

    def __init__(self, key: str = "number", fields: Iterable[str] = ORDER_FIELDS) -> None:
        self.key, self.fields = key, tuple(fields)
        self.added: defaultdict[type[Model], list[Data]] = defaultdict(list)
        self.removed: defaultdict[type[Model], list[int]] = defaultdict(list)
        self.parcels: list[tuple[Data, list[Data]]] = []

    def write(self, records: list[Data], stored: dict[str, Order]) -> None:
        orders = [
            {"number": r["number"], "number_key": number_key(r["number"]), "customer_id": r["customer"]}
            | only(r, [self.key, *self.fields])
            for r in records
        ]
        parts: dict[str, Callable[..., None]] = {
            "lines": self.lines,
            "payments": self.ledger,
            "shipments": self.shipments,
            "returns": self.returns,
        }
        for pk, record in zip(insert(Order, orders, key=[self.key], update=self.fields), records, strict=True):
            before = stored.get(record["number"])
            for part, collect in parts.items():
                collect({"order_id": pk}, record.get(part, []), list(getattr(before, part).all()) if before else [])
        for model, ids in self.removed.items():
            model._default_manager.filter(pk__in=ids).delete()
        parcels = [parcel for parcel, _events in self.parcels]
        parcel_ids = insert(Shipment, parcels, key=["order_id", "tracking_number"], update=PARCEL_FIELDS)
        for pk, (_parcel, events) in zip(parcel_ids, self.parcels, strict=True):
            self.added[TrackingEvent] += [event | {"shipment_id": pk} for event in events]
        for model, rows in self.added.items():
            insert(model, rows)

    def lines(self, order: Data, wanted: list[Data], rows: list[Line]) -> None:
        if wanted != [pick(row, "name", *LINE_VALUES) for row in rows]:
            self.removed[Line] += [row.pk for row in rows]
            self.added[Line] += [order | line for line in wanted]

    def ledger(self, order: Data, wanted: list[Data], rows: list[Payment]) -> None:
        for row in sorted(rows, key=lambda row: not row.made_here):
            entry = pick(row, "kind", "amount", "method")
            if entry not in wanted:
                self.removed[Payment].append(row.pk)
            wanted = without(wanted, [entry])
        self.added[Payment] += [order | entry for entry in wanted]

    def shipments(self, order: Data, wanted: list[Data], rows: list[Shipment]) -> None:
        known = {row.tracking_number: row for row in rows}
        for parcel in wanted:
            row = known.pop(parcel["tracking_number"], None)
            seen = [pick(event, "at") | {"description": event.description} for event in row.events.all()] if row else []
            events = [event for event in parcel.get("events", []) if only(event, ["at", "description"]) not in seen]
            self.parcels.append((order | only(parcel, ["tracking_number", *PARCEL_FIELDS]), events))
        self.removed[Shipment] += [row.pk for row in known.values()]

    def returns(self, order: Data, wanted: list[Data], rows: list[Return]) -> None:
        for row, data in zip(rows, wanted, strict=False):
            if row.status != data["status"]:
                Return.objects.filter(pk=row.pk).update(status=data["status"])
        self.added[Return] += [order | data for data in wanted[len(rows) :]]
