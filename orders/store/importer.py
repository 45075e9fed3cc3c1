"""Loads shop-format records: all of them or none, and only what is new since the last import."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

import msgspec
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from pydantic import ValidationError

from orders.common.bulk import insert
from orders.common.errors import Refused, TooFast
from orders.models import Customer, HistoryEntry, ImportConflict, Order, PaymentMethod, Product, ShippingRate, Variant
from orders.models.customers import ERASED
from orders.store import writer
from orders.store.erased import Anonymiser, hold_back, is_from_before, keys_among, still_erased
from orders.store.exporting import ORDER_PARTS, Data, customer_data, digest, order_data, pick
from orders.store.merge.three_way import Merge, is_behind, merge_customer, merge_order, news_in
from orders.store.records import CustomerRecord, OrderRecord, ProductRecord, RateRecord
from orders.validation import Record, explain

# Each list of the format, in the order of loading, with its record type and key.
SECTIONS: dict[str, tuple[type[Record], str]] = {
    "customers": (CustomerRecord, "id"),
    "products": (ProductRecord, "id"),
    "shipping_rates": (RateRecord, "id"),
    "orders": (OrderRecord, "number"),
}
PRODUCT_FIELDS = ("name", "description", "url", "image_url")
BATCH = 1000
DIGESTS_KEPT = 20
# Digests without this mark date from the first release, which read less of a spreadsheet.
READING = "2:"
IMPORT_LOCK = 0x53484F50
RETRY_AFTER_SECONDS = 5
Row = TypeVar("Row", Customer, Order)


class Shop(dict[str, Iterable[object]]):
    """The shop format's lists, each read only once, and roughly how many records they hold."""

    def __init__(self, sections: Mapping[str, Iterable[object]], size: int, notes: Counter[str] | None = None) -> None:
        super().__init__(sections)
        self.size, self.notes = size, Counter() if notes is None else notes


def take_the_import_lock(*, wait: bool) -> None:
    """Two imports at once could each take the same record for a new one. On SQLite the transaction is the lock."""
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_xact_lock' if wait else 'pg_try_advisory_xact_lock'}(%s)", [IMPORT_LOCK])
        if cursor.fetchone() == (False,):
            message = _("Another import is running. Send this again in %(seconds)d s.")
            raise TooFast(message % {"seconds": RETRY_AFTER_SECONDS}, RETRY_AFTER_SECONDS)


def import_shop(
    *shops: Mapping[str, Iterable[object]],
    dry_run: bool = False,
    wait: bool = True,
    progress: Callable[[int], None] = lambda count: None,
) -> "Importer":
    """A web request must not `wait` for another import: it would keep a connection that the chat needs."""
    importer = Importer()
    with transaction.atomic():
        take_the_import_lock(wait=wait)
        for section in SECTIONS:
            for shop in shops:
                records = validated(section, shop.get(section, []))
                while batch := list(islice(records, BATCH)):
                    getattr(importer, f"load_{section}")(batch)
                    progress(len(batch))
        transaction.set_rollback(dry_run)
    return importer


def as_data(record_type: type[Record], raw: object) -> Data:
    data = record_type.model_validate(raw).model_dump(mode="json", exclude_none=True)
    if "address" in data:
        data["address"] = {part: value for part, value in data["address"].items() if value}
    return data


def validated(section: str, raw_records: Iterable[object]) -> Iterator[Data]:
    record_type, key = SECTIONS[section]
    seen = set()
    for position, raw in enumerate(raw_records):
        try:
            data = as_data(record_type, raw)
        except ValidationError as error:
            name = f" {str(raw[key])[:60]!r}" if isinstance(raw, dict) and key in raw else ""
            raise Refused(f"{section}[{position}]{name}: {explain(error)}") from None
        if data[key] in seen:
            raise fault(section, data[key], key, _("appears more than once"))
        seen.add(data[key])
        yield data


def fault(section: str, key: str, field: str, reason: str) -> Refused:
    return Refused(f"{section} {key!r}: {field}: {reason}")


def remembered(record: Data, last: Data, earlier_digests: list[str], taken: Data | None = None) -> Data:
    return {
        "imported": msgspec.json.encode(last | (taken or record)).decode(),
        "import_digests": [READING + digest(record), *earlier_digests][:DIGESTS_KEPT],
    }


def is_among(record: Data, digests: list[str]) -> bool:
    return digest(record) in (each.removeprefix(READING) for each in digests)


def differing_from_last_import(model: type[Product | ShippingRate], records: list[Data]) -> list[Data]:
    last = dict(model.objects.filter(id__in=[record["id"] for record in records]).values_list("id", "import_digest"))
    return [record for record in records if last.get(record["id"]) != digest(record)]


def methods_named(orders: Iterable[Data]) -> list[Data]:
    entries = [entry for order in orders for part in ("payments", "returns") for entry in order.get(part, [])]
    return [{"id": code, "kind": "other"} for code in sorted({e["method"] for e in entries if "method" in e})]


def as_the_keepers(record: Data, keeper: Customer) -> Data:
    anonymous: Data = Anonymiser(keeper)(record)
    for method in methods_named([anonymous]):
        keeper.payment_methods.get_or_create(code=method["id"], defaults={"kind": method["kind"]})
    return anonymous


class Importer:
    def __init__(self) -> None:
        # For customers and orders: new, changed, unchanged and outdated. For the rest: loaded.
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.conflicts = 0
        self.skus: dict[str, str] = {}
        # The records of erased customers, which only a new order lets in.
        self.held: dict[str, Data] = {}

    def load_customers(self, records: list[Data]) -> None:
        held = hold_back(records)
        self.held |= {record["id"]: record for record in records if record["id"] in held}
        self.counts["customers"]["unchanged"] += len(held)
        records = [writer.only(r, ["id", "payment_methods"]) if r["id"].startswith(ERASED) else r for r in records]
        self.store_customers([record for record in records if record["id"] not in held])

    def store_customers(self, records: list[Data]) -> None:
        fresh, records, known = self.sort("customers", Customer, records)
        stored = known.prefetch_related("payment_methods").in_bulk()
        for record in records:
            customer = stored[record["id"]]
            last, ours = json.loads(customer.imported or "{}"), customer_data(customer)
            taken = dict(record)
            # A record that recurs may be an old one, and must not undo a change made here. But balances do recur.
            if is_among(record, customer.import_digests) and customer.history.filter(order=None).exists():
                taken = writer.only(record, ["id", "payment_methods"])
            methods = {m["id"]: m for side in (last, taken) for m in side.get("payment_methods", [])}
            taken["payment_methods"] = list(methods.values())
            merged = self.settle("customers", customer, ours, merge_customer(last, taken, ours))
            fresh.append(merged | remembered(record, last, customer.import_digests, taken))
        writer.write_customers(fresh)

    def load_orders(self, records: list[Data]) -> None:
        records = self.keeping_the_erased_out(records)
        self.welcome_back(records)
        self.check_references(records)
        fresh, records, known = self.sort("orders", Order, records)
        stored = {order.number: order for order in known.prefetch_related(*ORDER_PARTS)}
        for record in records:
            order = stored[record["number"]]
            if order.shop_id:  # No file is newer than the shop itself.
                self.counts["orders"]["outdated"] += 1
                continue
            if order.customer_id != record["customer"]:
                reason = _("the order belongs to %(owner)s, and an import never moves an order to another customer")
                raise fault("orders", order.number, "customer", reason % {"owner": order.customer_id})
            last, ours = json.loads(order.imported or "{}"), order_data(order)
            # A record with no lines says nothing about them.
            taken: Data | None = {name: value for name, value in record.items() if name != "lines" or value}
            if is_behind(last, record):
                taken = news_in(last, record)
            if not taken:
                self.counts["orders"]["outdated"] += 1
                continue
            made_here = {
                "payments": [pick(row, "kind", "amount", "method") for row in order.payments.all() if row.made_here],
                "returns": [pick(row, "kind", "items") for row in order.returns.all() if row.made_here],
            }
            merge = merge_order(last, taken, ours, made_here)
            if (merge.record != ours or merge.conflicts) and is_among(record, order.import_digests):
                self.counts["orders"]["outdated"] += 1
                continue
            merged = self.settle("orders", order, ours, merge)
            fresh.append(merged | remembered(record, last, order.import_digests, taken))
        writer.OrderWriter().write(fresh, stored)

    def keeping_the_erased_out(self, records: list[Data]) -> list[Data]:
        """An erased person's orders go on following the shop, without the person."""
        keys = keys_among(record["customer"] for record in records)
        theirs = [r["number"] for r in records if r["customer"] in keys or r["customer"].startswith(ERASED)]
        stored = Order.objects.select_related("customer").in_bulk(theirs, field_name="number")
        kept = []
        for record in records:
            order, key = stored.get(record["number"]), keys.get(record["customer"])
            if order and order.customer.is_erased and is_among(record, order.import_digests):
                self.counts["orders"]["unchanged"] += 1
            elif order and order.customer.is_erased:
                kept.append(as_the_keepers(record, order.customer))
            elif key and not order and is_from_before(record, key):
                kept.append(as_the_keepers(record, key.keeper))
            else:
                kept.append(record)
        return kept

    def welcome_back(self, records: list[Data]) -> None:
        """A new order is a new start. If their record is not in this import, the next one fills in the details."""
        for pk in still_erased({record["customer"]: "" for record in records}):
            if pk in self.held:
                self.counts["customers"]["unchanged"] -= 1
            methods = methods_named(record for record in records if record["customer"] == pk)
            self.store_customers([self.held.get(pk, {"id": pk, "payment_methods": methods})])

    def sort(self, section: str, model: type[Row], records: list[Data]) -> tuple[list[Data], list[Data], QuerySet[Row]]:
        """Return the new records, those that differ from the last import, and the locked rows of the latter."""
        key = SECTIONS[section][1]
        digests = dict(
            model.objects.filter(**{f"{key}__among": [r[key] for r in records]}).values_list(key, "import_digests")
        )
        new = [record | remembered(record, {}, []) for record in records if record[key] not in digests]
        differing = [r for r in records if r[key] in digests and not is_among(r, digests[r[key]][:1])]
        self.counts[section].update(new=len(new), unchanged=len(records) - len(new) - len(differing))
        known = model.objects.filter(**{f"{key}__in": [record[key] for record in differing]})
        return new, differing, known.select_for_update(no_key=True)

    def settle(self, section: str, row: Customer | Order, ours: Data, merge: Merge) -> Data:
        """Record the outcome of one merge, and return what there is to write."""
        changed = [name for name, value in merge.record.items() if value != ours.get(name)]
        self.counts[section]["changed" if changed else "unchanged"] += 1
        owner: Data = {"order": row, "customer_id": row.customer_id} if isinstance(row, Order) else {"customer": row}
        self.conflicts += len(ImportConflict.objects.bulk_create(ImportConflict(**owner, **c) for c in merge.conflicts))
        if changed and isinstance(row, Order):
            HistoryEntry.objects.create(**owner, actor="import", change="import", details={"fields": changed})
        return merge.record

    def check_references(self, records: list[Data]) -> None:
        customers = set(
            Customer.objects.filter(id__among={r["customer"] for r in records}).values_list("id", flat=True)
        )
        methods = set(PaymentMethod.objects.filter(customer__id__among=customers).values_list("customer", "code"))
        for record in records:
            if record["customer"] not in customers:
                reason = _("there is no customer %(id)s") % {"id": record["customer"]}
                raise fault("orders", record["number"], "customer", reason)
            for part in ("payments", "returns"):
                for position, entry in enumerate(record.get(part, [])):
                    if "method" in entry and (record["customer"], entry["method"]) not in methods:
                        reason = _("the customer has no payment method %(id)s") % {"id": entry["method"]}
                        raise fault("orders", record["number"], f"{part}.{position}.method", reason)

    def load_products(self, records: list[Data]) -> None:
        self.counts["products"]["loaded"] += len(records)
        records, variants = differing_from_last_import(Product, records), {}
        for record in records:
            for variant in record["variants"]:
                sku = variant["sku"]
                if sku in variants or self.skus.setdefault(sku, record["id"]) != record["id"]:
                    raise fault("products", record["id"], f"sku {sku}", _("appears more than once"))
                variants[sku] = variant | {"product_id": record["id"]}
        products = [writer.only(r, ["id", *PRODUCT_FIELDS]) | {"import_digest": digest(r)} for r in records]
        insert(Product, products, key=["id"], update=[*PRODUCT_FIELDS, "import_digest"])
        # A variant that its product no longer lists stays on record for old orders, but cannot be chosen.
        Variant.objects.filter(product__in=[record["id"] for record in records]).update(available=False)
        fields = ["product_id", "options", "price", "currency", "available", "weight_grams"]
        insert(Variant, list(variants.values()), key=["sku"], update=fields)

    def load_shipping_rates(self, records: list[Data]) -> None:
        fields = [name for name in RateRecord.model_fields if name != "id"]
        rates = [r | {"import_digest": digest(r)} for r in differing_from_last_import(ShippingRate, records)]
        insert(ShippingRate, rates, key=["id"], update=[*fields, "import_digest"])
        self.counts["shipping_rates"]["loaded"] += len(records)
