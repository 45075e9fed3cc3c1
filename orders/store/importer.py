"""Loads a file's records: all of them or none, and only what is new since the last import."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from django.db import connection, transaction
from django.utils.translation import gettext as _
from pydantic import ValidationError

from orders.common.bulk import batched, prefer_indexes, update_statistics
from orders.common.errors import Refused, TooFast
from orders.common.text import fold
from orders.models import Customer, DiscountCode, Order, Product, ProductTerms, ShippingRate, Variant
from orders.models.customers import ERASED
from orders.store import stored, writer
from orders.store.erased import Anonymiser, hold_back, is_from_before, keys_among, still_erased
from orders.store.exporting import digest_of_record
from orders.store.merge import three_way
from orders.store.records import (
    AnyRecord,
    CodeRecord,
    CustomerRecord,
    MethodRecord,
    OrderRecord,
    ProductRecord,
    RateRecord,
    differing_fields,
    overlaid,
)
from orders.store.writer import Entry, OrderEntry, Source
from orders.validation import Record, explain

# Each list of the format, in the order of loading, with its record type and key.
SECTIONS: dict[str, tuple[type[Record], str]] = {
    "customers": (CustomerRecord, "id"),
    "products": (ProductRecord, "id"),
    "shipping_rates": (RateRecord, "id"),
    "orders": (OrderRecord, "number"),
    "discount_codes": (CodeRecord, "code"),
}
BATCH = 1000
DIGESTS_KEPT = 20
# Digests without this mark date from the first release, which read less of a spreadsheet.
READING = "2:"
IMPORT_LOCK = 0x53484F50
RETRY_AFTER_SECONDS = 5
Catalogued = TypeVar("Catalogued", ProductRecord, RateRecord)


class Shop(dict[str, Iterable[object]]):
    """The shop format's lists, each read only once, and roughly how many records they hold."""

    def __init__(self, sections: Mapping[str, Iterable[object]], size: int, notes: Counter[str] | None = None) -> None:
        super().__init__(sections)
        self.size, self.notes = size, Counter() if notes is None else notes


class SheetShop(Shop):
    """One that was read from a spreadsheet."""


def take_the_import_lock(*, wait: bool) -> None:
    """Two imports at once could each take the same record for a new one. On SQLite the transaction is the lock."""
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_xact_lock' if wait else 'pg_try_advisory_xact_lock'}(%s)", [IMPORT_LOCK])
        if cursor.fetchone() == (False,):
            message = _("Another import is running. Send this again in %(seconds)d seconds.")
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
        prefer_indexes()
        for section in SECTIONS:
            for shop in shops:
                importer.is_reading_a_sheet = isinstance(shop, SheetShop)
                for batch in batched(validated(section, shop.get(section, [])), BATCH):
                    getattr(importer, f"load_{section}")(batch)
                    progress(len(batch))
        transaction.set_rollback(dry_run)
    if not dry_run and len(importer.skus) >= BATCH:
        update_statistics(Product, Variant, ProductTerms)
    return importer


def validated(section: str, raw_records: Iterable[object]) -> Iterator[Record]:
    record_type, key_name = SECTIONS[section]
    seen = set()
    for position, raw in enumerate(raw_records):
        try:
            record = raw if type(raw) is record_type else record_type.model_validate(raw)
        except ValidationError as error:
            raise invalid(section, position, raw.get(key_name) if isinstance(raw, dict) else None, error) from None
        key = getattr(record, key_name)
        spelling = fold(key) if record_type is CodeRecord else key
        if spelling in seen:
            raise fault(section, key, key_name, _("appears more than once"))
        seen.add(spelling)
        yield record


def invalid(section: str, position: int, key: object, error: ValidationError) -> Refused:
    name = "" if key is None else f" {str(key)[:60]!r}"
    return Refused(f"{section}[{position}]{name}: {explain(error)}")


def fault(section: str, key: str, field: str, reason: str) -> Refused:
    return Refused(f"{section} {key!r}: {field}: {reason}")


def remembered(record: Record, said_so_far: Record, earlier_digests: list[str]) -> Source:
    digests = [READING + digest_of_record(record), *earlier_digests]
    return Source(imported=stored.snapshot(said_so_far), import_digests=digests[:DIGESTS_KEPT])


def is_among(record: Record, digests: list[str]) -> bool:
    return digest_of_record(record) in (each.removeprefix(READING) for each in digests)


def differing_from_last_import(
    model: type[Product | ShippingRate], records: list[Catalogued]
) -> list[Entry[Catalogued]]:
    last = dict(model.objects.filter(id__among=[record.id for record in records]).values_list("id", "import_digest"))
    entries = [Entry(record, Source(import_digest=digest_of_record(record))) for record in records]
    return [entry for entry in entries if last.get(entry.record.id) != entry.source["import_digest"]]


def methods_named(orders: Iterable[OrderRecord]) -> list[MethodRecord]:
    codes = {code for order in orders for code in order.methods_named()}
    return [MethodRecord(id=code, kind="other") for code in sorted(codes)]


def methods_of(customers: Iterable[str]) -> set[tuple[str, str | None]]:
    """Each customer with each of their codes, or with `None`. Asked directly, the methods' table is read whole."""
    return set(Customer.objects.filter(id__among=customers).values_list("id", "payment_methods__code"))


def as_the_keepers(record: OrderRecord, keeper: Customer) -> OrderRecord:
    anonymous = Anonymiser(keeper).order(record)
    for method in methods_named([anonymous]):
        keeper.payment_methods.get_or_create(code=method.id, defaults={"kind": method.kind})
    return anonymous


class Importer:
    def __init__(self) -> None:
        # For customers and orders: new, changed, unchanged and outdated. For the rest: loaded.
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.conflicts = 0
        self.is_reading_a_sheet = False
        self.skus: dict[str, str] = {}
        # The records of erased customers, which only a new order lets in.
        self.held: dict[str, CustomerRecord] = {}

    def load_customers(self, records: list[CustomerRecord]) -> None:
        held = hold_back(records)
        self.held |= {record.id: record for record in records if record.id in held}
        self.counts["customers"]["unchanged"] += len(held)
        records = [record.without_details() if record.id.startswith(ERASED) else record for record in records]
        self.store_customers([record for record in records if record.id not in held])

    def store_customers(self, records: list[CustomerRecord]) -> None:
        new, differing = self.sort("customers", Customer, {record.id: record for record in records})
        entries = [Entry(record, remembered(record, record, [])) for record in new]
        locked = Customer.objects.filter(id__in=[record.id for record in differing]).select_for_update(no_key=True)
        rows = locked.prefetch_related("payment_methods").in_bulk()
        entries += [self.merge_customer(rows[record.id], record) for record in differing]
        writer.write_customers(entries)

    def merge_customer(self, customer: Customer, record: CustomerRecord) -> Entry[CustomerRecord]:
        last, ours = stored.last_imported_customer(customer), stored.customer_record(customer)
        # A record that recurs may be an old one, and must not undo a change made here. But balances do recur.
        may_be_old = is_among(record, customer.import_digests) and customer.history.filter(order=None).exists()
        taken = record.without_details() if may_be_old else record.model_copy()
        methods = {method.id: method for side in (last, taken) for method in side.payment_methods or []}
        taken.payment_methods = list(methods.values())
        merge = three_way.merge_customer(last, taken, ours)
        self.counts["customers"]["unchanged" if merge.record == ours else "changed"] += 1
        self.conflicts += len(merge.conflicts)
        writer.write_conflicts(customer.pk, None, merge.conflicts)
        return Entry(merge.record, remembered(record, overlaid(last, taken), customer.import_digests))

    def load_orders(self, records: list[OrderRecord]) -> None:
        records = self.keeping_the_erased_out(records)
        self.welcome_back(records)
        self.check_references(records)
        new, differing = self.sort("orders", Order, {record.number: record for record in records})
        entries = [OrderEntry(record, remembered(record, record, [])) for record in new]
        locked = Order.objects.filter(number__in=[r.number for r in differing]).select_for_update(no_key=True)
        rows = {order.number: order for order in locked.prefetch_related(*stored.ORDER_PARTS)}
        for record in differing:
            entry = self.merge_order(rows[record.number], record)
            if entry:
                entries.append(entry)
            else:
                self.counts["orders"]["outdated"] += 1
        for entry in entries:
            entry.source["from_sheet"] = entry.row.from_sheet if entry.row else self.is_reading_a_sheet
        writer.write_orders(entries, key="number")

    def merge_order(self, order: Order, record: OrderRecord) -> OrderEntry | None:
        """`None` if the record is older than what is here."""
        if order.shop_id:  # No file is newer than the shop itself.
            return None
        if order.customer_id != record.customer:
            reason = _("the order belongs to %(owner)s, and an import never moves an order to another customer")
            raise fault("orders", order.number, "customer", reason % {"owner": order.customer_id})
        last, ours = stored.last_imported_order(order.imported), stored.order_record(order)
        taken = three_way.news_in(last, record) if last and three_way.is_behind(last, record) else record
        if not taken:
            return None
        made_here = three_way.MadeHere(
            payments=[stored.payment_record(row) for row in order.payments.all() if row.made_here],
            returns=[stored.return_record(row) for row in order.returns.all() if row.made_here],
            is_in_doubt=any(row.made_here for row in order.payments.all()) and order.has_refunds_stopped(),
        )
        merge = three_way.merge_order(last, taken, ours, made_here)
        changed = differing_fields(merge.record, ours)
        if (changed or merge.conflicts) and is_among(record, order.import_digests):
            return None
        self.counts["orders"]["changed" if changed else "unchanged"] += 1
        self.conflicts += len(merge.conflicts)
        writer.write_conflicts(order.customer_id, order, merge.conflicts)
        source = remembered(record, three_way.said_so_far(last, taken), order.import_digests)
        return OrderEntry(merge.record, source, row=order, changed=changed)

    def keeping_the_erased_out(self, records: list[OrderRecord]) -> list[OrderRecord]:
        """An erased person's orders go on following the shop, without the person."""
        keys = keys_among(record.customer for record in records)
        theirs = [r.number for r in records if r.customer in keys or r.customer.startswith(ERASED)]
        rows = Order.objects.select_related("customer").in_bulk(theirs, field_name="number")
        kept = []
        for record in records:
            order, key = rows.get(record.number), keys.get(record.customer)
            if order and order.customer.is_erased and is_among(record, order.import_digests):
                self.counts["orders"]["unchanged"] += 1
            elif order and order.customer.is_erased:
                kept.append(as_the_keepers(record, order.customer))
            elif key and not order and is_from_before(record, key):
                kept.append(as_the_keepers(record, key.keeper))
            else:
                kept.append(record)
        return kept

    def welcome_back(self, records: list[OrderRecord]) -> None:
        """A new order is a new start. If their record is not in this import, the next one fills in the details."""
        for pk in still_erased({record.customer: "" for record in records}):
            if pk in self.held:
                self.counts["customers"]["unchanged"] -= 1
            methods = methods_named(record for record in records if record.customer == pk)
            self.store_customers([self.held.get(pk) or CustomerRecord(id=pk, payment_methods=methods)])

    def sort(
        self, section: str, model: type[Customer | Order], records: dict[str, AnyRecord]
    ) -> tuple[list[AnyRecord], list[AnyRecord]]:
        """Of records by their keys, return the new ones and those that differ from the last import."""
        key_name = SECTIONS[section][1]
        known = model.objects.filter(**{f"{key_name}__among": records})
        digests = dict(known.values_list(key_name, "import_digests"))
        new = [record for key, record in records.items() if key not in digests]
        differing = [r for key, r in records.items() if key in digests and not is_among(r, digests[key][:1])]
        self.counts[section].update(new=len(new), unchanged=len(records) - len(new) - len(differing))
        return new, differing

    def check_references(self, records: list[OrderRecord]) -> None:
        methods = methods_of({record.customer for record in records})
        customers = {customer for customer, _code in methods}
        for record in records:
            if record.customer not in customers:
                reason = _("there is no customer %(id)s") % {"id": record.customer}
                raise fault("orders", record.number, "customer", reason)
            for part in ("payments", "returns"):
                for position, entry in enumerate(getattr(record, part) or []):
                    if entry.method and (record.customer, entry.method) not in methods:
                        reason = _("the customer has no payment method %(id)s") % {"id": entry.method}
                        raise fault("orders", record.number, f"{part}.{position}.method", reason)

    def load_products(self, records: list[ProductRecord]) -> None:
        self.counts["products"]["loaded"] += len(records)
        entries = differing_from_last_import(Product, records)
        in_this_batch: set[str] = set()
        for product in (entry.record for entry in entries):
            for variant in product.variants:
                if variant.sku in in_this_batch or self.skus.get(variant.sku, product.id) != product.id:
                    raise fault("products", product.id, f"sku {variant.sku}", _("appears more than once"))
                self.skus[variant.sku] = product.id
                in_this_batch.add(variant.sku)
        writer.write_products(entries)

    def load_shipping_rates(self, records: list[RateRecord]) -> None:
        writer.write_rates(differing_from_last_import(ShippingRate, records))
        self.counts["shipping_rates"]["loaded"] += len(records)

    def load_discount_codes(self, records: list[CodeRecord]) -> None:
        known = DiscountCode.objects.filter(key__in=[fold(record.code) for record in records])
        last = set(known.values_list("import_digest", flat=True))
        entries = [Entry(record, Source(import_digest=digest_of_record(record))) for record in records]
        writer.write_codes([entry for entry in entries if entry.source["import_digest"] not in last])
        self.counts["discount_codes"]["loaded"] += len(records)
