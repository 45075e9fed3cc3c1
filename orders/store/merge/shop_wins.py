"""A connected shop's merge policy: its word replaces our copy, but for what it withholds and what only we know."""

from collections import Counter
from typing import NamedTuple

from orders.addresses import Address
from orders.models import Order, Return, Shipment
from orders.store import stored
from orders.store.merge.progress import PROGRESS, merge_parcels
from orders.store.records import (
    CustomerRecord,
    OrderRecord,
    OrderStatus,
    ProductRecord,
    ReturnRecord,
    ShipmentRecord,
    overlaid,
)


def merged_product(ours: ProductRecord | None, theirs: ProductRecord) -> ProductRecord:
    known = {variant.sku: variant for variant in ours.variants} if ours else {}
    merged = overlaid(ours, theirs)
    merged.tags = merged.tags or None
    merged.variants = [overlaid(known.get(variant.sku), variant) for variant in theirs.variants]
    for variant, said in zip(merged.variants, theirs.variants, strict=True):
        variant.regular_price = said.regular_price  # A price that comes alone says that no sale is on.
        variant.backordered = said.backordered
    return merged


def merged_customer(ours: CustomerRecord, theirs: CustomerRecord, *, is_newer: bool) -> CustomerRecord:
    """Older details only fill blanks. A payment method is never removed, as a ledger may name it."""
    blanks = {name: None for name, value in vars(theirs).items() if value == ""}
    details = theirs.model_copy(update=blanks | {"id": ours.id})
    if theirs.address:
        details.address = merged_address(ours.address, theirs.address)
    methods = {method.id: method for method in ours.payment_methods or []}
    for method in theirs.payment_methods or []:
        known = methods.get(method.id, method)
        methods[method.id] = overlaid(known, method) if is_newer else overlaid(method, known)
    merged = overlaid(ours, details) if is_newer else overlaid(details, ours)
    merged.payment_methods = list(methods.values())
    return merged


def merged_order(order: Order, ours: OrderRecord, theirs: OrderRecord) -> OrderRecord:
    """All but the returns, which `merged_returns` sees to. `ours` is the record of `order`."""
    merged = overlaid(ours, theirs)
    merged.returns = ours.returns
    merged.note, merged.shop_notes = merged.note or None, merged.shop_notes or None  # As the database gives a blank.
    if theirs.address:
        merged.address = merged_address(ours.address, theirs.address)
    if theirs.shipments is not None:
        merged.shipments = merged_parcels(order, ours.shipments or [], theirs.shipments)
    merged.status = merged_status(order, ours.status, merged)
    if merged.status not in ("delivered", "cancelled"):
        merged.delivered_at = theirs.delivered_at
    if merged.status in ("unpaid", "paid"):
        merged.shipped_at = theirs.shipped_at
    return merged


def merged_address(ours: Address | None, theirs: Address) -> Address:
    """A shop can withhold the name and the phone. They still hold if the place is the same."""
    recipient = {"name", "phone"}
    is_same_place = ours and ours.model_dump(exclude=recipient) == theirs.model_dump(exclude=recipient)
    return overlaid(ours, theirs) if is_same_place else theirs


def merged_parcels(order: Order, ours: list[ShipmentRecord], theirs: list[ShipmentRecord]) -> list[ShipmentRecord]:
    """The shop says which parcels there are. A carrier that we have heard from says where they are."""
    listed = {parcel.tracking_number for parcel in theirs}
    followed = {parcel.tracking_number: parcel.status for parcel in order.shipments.all() if parcel.news_at}
    parcels = [parcel for parcel in merge_parcels([], theirs, ours) if parcel.tracking_number in listed]
    for parcel in parcels:
        if parcel.tracking_number in followed and parcel.status != Shipment.Status.DELIVERED:
            parcel.status = followed[parcel.tracking_number]
    return parcels


def merged_status(order: Order, ours: OrderStatus, merged: OrderRecord) -> OrderStatus:
    """Ours may be further on, as shops seldom hear of delivery. That holds until the shop itself goes back."""
    status = merged.status
    last = stored.last_status_in_the_shop(order) or status
    is_ahead = ours != "cancelled" and PROGRESS.index(ours) > PROGRESS.index(status)
    if not is_ahead or status == "unpaid" or PROGRESS.index(last) > PROGRESS.index(status):
        return status
    known = {parcel.tracking_number: parcel for parcel in order.shipments.all()}
    parcels = [known.get(parcel.tracking_number) for parcel in merged.shipments or []]
    if status == "paid" and not any(parcel and parcel.news_at for parcel in parcels):
        return status
    has_new_parcel = None in parcels and (order.shop_id or known)
    return "shipped" if has_new_parcel else ours


class MergedReturns(NamedTuple):
    records: list[ReturnRecord]  # One for each row that stays, in the rows' order, and then the new ones.
    withdrawn: list[Return]
    restated: dict[Return, str]  # Rows to which the shop has given another status.


def is_same_status(row: Return, status: str) -> bool:
    """A shop has no word for a return that has lapsed, and shows it as turned down."""
    return status == row.status or (row.status, status) == (Return.Status.LAPSED, Return.Status.REJECTED)


def is_behind(row: Return, status: str) -> bool:
    """Whether the shop has yet to show a step that was taken here."""
    if row.decision:
        return status in Return.OPEN
    return bool(row.approved_at) and status == Return.Status.REQUESTED


def likeness(row: Return, entry: ReturnRecord) -> int:
    """How surely the shop's entry is this return. With 0 it is another."""
    ours, theirs = stored.return_record(row).units(), entry.units()
    if row.kind == Return.Kind.EXCHANGE and not row.sends_new_items and entry.kind == "return":
        ours = Counter((sku, None) for sku in row.skus_taken())  # It was refunded instead, which the shop shows so.
    elif row.kind != entry.kind:
        return 0
    if ours == theirs:
        if is_same_status(row, entry.status):
            return 4
        return 3 if row.status in Return.OPEN else 2
    # Where only a part was accepted here, the shop lists that part.
    return int(bool(row.declined) and theirs <= ours)


def merged_returns(rows: list[Return], theirs: list[ReturnRecord]) -> MergedReturns:
    """Rows are kept, as they hold the conversation and staff's decision."""
    records = {row: stored.return_record(row) for row in rows}
    unmatched, new = list(rows), dict(enumerate(theirs))
    restated: dict[Return, str] = {}
    pairs = [(likeness(row, entry), row, position) for row in rows for position, entry in new.items()]
    for score, row, position in sorted(pairs, key=lambda pair: -pair[0]):
        if score and row in unmatched and position in new:
            unmatched.remove(row)
            status = new.pop(position).status
            if not (is_same_status(row, status) or is_behind(row, status)):
                records[row].status = restated[row] = status
    withdrawn = [row for row in unmatched if not row.made_here and not row.decision]
    kept = [record for row, record in records.items() if row not in withdrawn]
    return MergedReturns([*kept, *new.values()], withdrawn, restated)
