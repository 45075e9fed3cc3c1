"""A file's merge policy. Pure functions over three versions of one record.

`last` is what the shop's system said before, `theirs` what it says now, and `ours` what the database holds.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, NamedTuple

from orders.models import Order, Return
from orders.store.merge.goods import SENT, has_counts, priced_units, uncounted, units, with_shipped_units
from orders.store.merge.ledger import merged_ledger, net, sum_of
from orders.store.merge.progress import PROGRESS, merge_parcels
from orders.store.records import (
    AnyRecord,
    CustomerRecord,
    LineRecord,
    MethodRecord,
    OrderRecord,
    PaymentRecord,
    ReturnRecord,
    overlaid,
)
from orders.validation import Record


class Goods(NamedTuple):
    """These add up together, so they are taken from one side together."""

    lines: list[LineRecord]
    total: Decimal | None = None
    discount: Decimal | None = None
    tax: Decimal | None = None


class MadeHere(NamedTuple):
    payments: list[PaymentRecord]
    returns: list[ReturnRecord]
    is_in_doubt: bool = False  # Staff have yet to say whether an earlier import held these payments.


class Conflict(NamedTuple):
    field: str
    ours: object
    theirs: object
    import_won: bool
    stops_refunds: bool = False


# A field with no rule of its own is merged by `Merge.fields`.
WITH_OWN_RULES = {"number", "customer", "status", *Goods._fields, "payments", "shipments", "returns"}
ORDER_FIELDS = [name for name in OrderRecord.model_fields if name not in WITH_OWN_RULES]
CUSTOMER_FIELDS = [name for name in CustomerRecord.model_fields if name != "payment_methods"]


@dataclass
class Merge(Generic[AnyRecord]):
    record: AnyRecord
    conflicts: list[Conflict] = field(default_factory=list)

    def disagree(self, name: str, ours: object, theirs: object, *, import_won: bool = False) -> None:
        self.conflicts.append(Conflict(name, ours, theirs, import_won))

    def fields(
        self, target: Record, last: Record | None, theirs: Record, names: Iterable[str], prefix: str = ""
    ) -> None:
        """Take what only they changed. Where both changed a field, ours stays."""
        for name in names:
            before, now, here = getattr(last, name, None), getattr(theirs, name), getattr(target, name)
            if now in (None, before, here):
                continue
            if here in (None, before):
                setattr(target, name, now)
            else:
                self.disagree(prefix + name, here, now)


def merge_customer(last: CustomerRecord, theirs: CustomerRecord, ours: CustomerRecord) -> Merge[CustomerRecord]:
    merge = Merge(ours.model_copy())
    merge.fields(merge.record, last, theirs, CUSTOMER_FIELDS)
    methods = {method.id: method.model_copy() for method in ours.payment_methods or []}
    earlier = {method.id: method for method in last.payment_methods or []}
    # A method is never removed: the ledger names it, and a refund may still be owed to it.
    for method in theirs.payment_methods or []:
        target = methods.setdefault(method.id, method)
        merge.fields(target, earlier.get(method.id), method, MethodRecord.model_fields, prefix=f"{method.id}.")
    merge.record.payment_methods = list(methods.values())
    return merge


def said_so_far(last: OrderRecord | None, theirs: OrderRecord) -> OrderRecord:
    """A record with no lines says nothing about them."""
    said = overlaid(last, theirs)
    if last and not theirs.lines:
        said.lines = last.lines
    return said


def is_behind(last: OrderRecord, theirs: OrderRecord) -> bool:
    """An order never moves backwards in the shop's system, so such a record comes from an old file."""
    return PROGRESS.index(theirs.status) < PROGRESS.index(last.status)


def news_in(last: OrderRecord, theirs: OrderRecord) -> OrderRecord | None:
    """What a record that is behind still adds: an export may have no word for `delivered`, yet know of a refund."""
    payments, earlier = theirs.payments or [], last.payments or []
    refunded = sum_of("refund", payments) - sum_of("refund", earlier)
    paid = sum_of("payment", payments) - sum_of("payment", earlier)
    has_left = theirs.status in SENT and last.status in SENT
    updated = last.model_copy()
    if refunded > 0 or (has_left and paid > 0 and not refunded):
        updated.payments = payments
    if has_left and has_counts(last) and not has_counts(theirs):
        updated.lines = uncounted(last.lines)
    return None if updated == last else updated


def merge_order(
    last: OrderRecord | None, theirs: OrderRecord, ours: OrderRecord, made_here: MadeHere
) -> Merge[OrderRecord]:
    """`last` is `None` for an order that staff typed in."""
    merge = Merge(ours.model_copy())
    merged = merge.record
    last_status = last.status if last else None
    last_payments = last.payments if last else None
    last_shipments = last.shipments if last else None
    last_returns = last.returns if last else None

    merge.fields(merged, last, theirs, ORDER_FIELDS)
    merge_goods(merge, last, theirs, ours)
    merged.lines = with_shipped_units(merged.lines, last_status, theirs, ours)
    if theirs.status not in (last_status, ours.status):
        merge_status(merge, theirs, ours)
    if theirs.payments is not None and theirs.payments != last_payments:
        merge_ledger(merge, last_payments or [], theirs.payments, made_here)
    if theirs.shipments and theirs.shipments != last_shipments:
        merged.shipments = merge_parcels(last_shipments or [], theirs.shipments, ours.shipments or [])
    if theirs.returns and theirs.returns != last_returns:
        merge_returns(merge, theirs.returns, made_here.returns)

    changed_here = made_here.payments or ours.status != last_status
    if changed_here and merged != ours and merged.status == "cancelled" and net(merged.payments or []) > 0:
        merge.disagree("payments", merged.payments, theirs.payments)
    return merge


def goods_of(order: OrderRecord | None) -> Goods:
    return Goods(uncounted(order.lines), order.total, order.discount, order.tax) if order else Goods([])


def merge_goods(merge: Merge[OrderRecord], last: OrderRecord | None, theirs: OrderRecord, ours: OrderRecord) -> None:
    before, now = goods_of(last), goods_of(said_so_far(last, theirs))
    if now == before:
        return
    is_untouched = ours.total == before.total and priced_units(ours.lines) == priced_units(before.lines)
    has_new_units = units(now.lines) not in (units(before.lines), units(ours.lines))
    has_new_total = now.total not in (before.total, ours.total)
    # With our units at a total of its own, the shop has made our change and worked out the tax itself.
    has_repriced = has_new_total and units(now.lines) == units(ours.lines) != units(before.lines)
    if is_untouched or has_repriced:
        for name, value in now._asdict().items():
            if getattr(theirs, name) not in (None, []):
                setattr(merge.record, name, value)
        return
    if has_new_units:
        merge.disagree("lines", ours.lines, theirs.lines)
    if has_new_total:
        merge.disagree("total", ours.total, theirs.total)


def merge_status(merge: Merge[OrderRecord], theirs: OrderRecord, ours: OrderRecord) -> None:
    merged, status = merge.record, theirs.status
    if ours.status == Order.Status.CANCELLED:
        merge.disagree("status", ours.status, status, import_won=status in SENT)
        if status in SENT:
            merged.status = status
    elif PROGRESS.index(status) > PROGRESS.index(ours.status):
        merged.status = status
    if status in SENT and ours.status not in SENT:
        # The parcel left without a change that the customer confirmed here.
        listed = {conflict.field for conflict in merge.conflicts}
        if theirs.address and "address" not in listed and merged.address != theirs.address:
            merge.disagree("address", merged.address, theirs.address)
        if theirs.lines and "lines" not in listed and units(merged.lines) != units(theirs.lines):
            merge.disagree("lines", merged.lines, theirs.lines)


def merge_ledger(
    merge: Merge[OrderRecord], last: list[PaymentRecord], theirs: list[PaymentRecord], made_here: MadeHere
) -> None:
    ours = merge.record.payments or []
    merged = None if made_here.is_in_doubt else merged_ledger(last, ours, theirs, made_here.payments)
    if merged is None:
        merge.conflicts.append(Conflict("payments", ours, theirs, import_won=False, stops_refunds=True))
    else:
        merge.record.payments = merged


def identity(entry: ReturnRecord) -> tuple[str, Counter[tuple[str, str | None]]]:
    return entry.kind, entry.units()


def is_news(entry: ReturnRecord, known: ReturnRecord) -> bool:
    """A file that shows an earlier step was only written before the later one."""
    if entry.status == "approved":
        return known.status == "requested"
    return entry.status not in (known.status, "requested")


def merge_returns(merge: Merge[OrderRecord], theirs: list[ReturnRecord], made_here: list[ReturnRecord]) -> None:
    """Returns are only added or decided. Ours keep their positions, which is how their rows are found."""
    merged = merge.record.returns = [entry.model_copy() for entry in merge.record.returns or []]
    unmatched, strangers = dict(enumerate(merged)), []
    for entry in theirs:
        alike = [n for n, known in unmatched.items() if identity(known) == identity(entry)]
        if not alike:
            strangers.append(entry)
            continue
        alike.sort(key=lambda n: (merged[n].status != entry.status, merged[n].status not in Return.OPEN))
        known = unmatched.pop(alike[0])
        if is_news(entry, known):
            is_open = known.status in Return.OPEN
            # A customer who asked here is still waiting for the answer here.
            if not is_open or identity(known) in map(identity, made_here):
                merge.disagree("returns", known.model_copy(), entry, import_won=is_open)
            if is_open:
                known.status = entry.status
    # Where only a part was accepted, one side lists the whole request and the other that part.
    ours = [known for known in unmatched.values() if identity(known) in map(identity, made_here)]
    for entry in strangers:
        items = entry.units()
        for known in (each for each in ours if each.kind == entry.kind):
            asked = known.units()
            if items <= asked or (asked <= items and known.status == "accepted"):
                if is_news(entry, known):
                    merge.disagree("returns", known, entry)
                ours.remove(known)
                break
        else:
            merged.append(entry)
