"""A live reading replaces our copy of an order, but for what the shop withholds and what only we know."""

import json
from collections import Counter

from orders.models import Delivery, Order, Return, Shipment, ShopWrite
from orders.store.exporting import Data, order_data
from orders.store.merge.three_way import PROGRESS, merge_parcels

Status = Order.Status
PERSONAL = ("name", "phone")


def merged_order(order: Order, theirs: Data) -> Data:
    """All but the returns, which `update_returns` sees to."""
    ours = order_data(order)
    merged = ours | theirs | {"returns": ours["returns"]}
    if "address" in theirs:
        merged["address"] = merged_address(ours.get("address"), theirs["address"])
    if "shipments" in theirs:
        merged["shipments"] = merged_parcels(order, ours["shipments"], theirs["shipments"])
    merged["status"] = merged_status(order, merged)
    if merged["status"] not in (Status.DELIVERED, Status.CANCELLED) and "delivered_at" not in theirs:
        merged.pop("delivered_at", None)
    return merged


def merged_address(ours: Data | None, theirs: Data) -> Data:
    """A shop can withhold the name and the phone. They still hold if the place is the same."""
    kept = {part: value for part, value in (ours or {}).items() if part in PERSONAL} | theirs
    is_same_place = ours and all(ours.get(part) == kept.get(part) for part in {*ours, *kept} - {*PERSONAL})
    return kept if is_same_place else theirs


def merged_parcels(order: Order, ours: list[Data], theirs: list[Data]) -> list[Data]:
    """The shop says which parcels there are. A carrier that we have heard from says where they are."""
    listed = {parcel["tracking_number"] for parcel in theirs}
    followed = {parcel.tracking_number: parcel.status for parcel in order.shipments.all() if parcel.news_at}
    parcels = [parcel for parcel in merge_parcels([], theirs, ours) if parcel["tracking_number"] in listed]
    for parcel in parcels:
        if parcel["tracking_number"] in followed and parcel.get("status") != Shipment.Status.DELIVERED:
            parcel["status"] = followed[parcel["tracking_number"]]
    return parcels


def merged_status(order: Order, merged: Data) -> str:
    """Ours may be further on, as shops seldom hear of delivery. That holds until the shop itself goes back."""
    status: str = merged["status"]
    last = json.loads(order.imported or "{}").get("status", status) if order.shop_id else status
    is_ahead = order.status != Status.CANCELLED and PROGRESS.index(order.status) > PROGRESS.index(status)
    if not is_ahead or status == Status.UNPAID or PROGRESS.index(last) > PROGRESS.index(status):
        return status
    known = {parcel.tracking_number: parcel for parcel in order.shipments.all()}
    parcels = [known.get(parcel["tracking_number"]) for parcel in merged["shipments"]]
    if status == Status.PAID and not any(parcel and parcel.news_at for parcel in parcels):
        return status
    has_new_parcel = None in parcels and (order.shop_id or known)
    return Status.SHIPPED if has_new_parcel else order.status


def items_of(items: list[Data]) -> Counter[tuple[str, str]]:
    return Counter((item["sku"], item.get("new_sku", "")) for item in items)


def likeness(row: Return, entry: Data) -> int:
    """How surely the shop's entry is this return. With 0 it is another."""
    ours, theirs = items_of(row.items), items_of(entry["items"])
    if row.kind != entry["kind"]:
        return 0
    if ours == theirs:
        if row.status == entry["status"]:
            return 4
        return 3 if row.status == Return.Status.REQUESTED else 2
    # Where only a part was accepted here, the shop lists that part.
    return int(bool(row.declined) and theirs <= ours)


def take_status(row: Return, status: str) -> None:
    Return.objects.filter(pk=row.pk).update(status=status)
    reviews = ShopWrite.ACCEPTANCES if status == Return.Status.ACCEPTED else ShopWrite.REJECTIONS
    is_our_own_decision = row.shop_writes.filter(status__in=ShopWrite.OPEN, change__in=reviews).exists()
    if row.conversation_id and status != Return.Status.REQUESTED and not is_our_own_decision:
        Delivery.objects.create(kind=Delivery.RETURN_REPORT, subject=f"order {row.order.number}", body=str(row.pk))


def update_returns(order: Order, theirs: list[Data]) -> bool:
    """Rows are kept, as they hold the conversation and staff's decision. Returns whether anything changed."""
    rows, entries, changed = list(order.returns.all()), dict(enumerate(theirs)), False
    pairs = [(likeness(row, entry), row, position) for row in rows for position, entry in entries.items()]
    for score, row, position in sorted(pairs, key=lambda pair: -pair[0]):
        if score and row in rows and position in entries:
            rows.remove(row)
            status = entries.pop(position)["status"]
            if status != row.status and not (row.decision and status == Return.Status.REQUESTED):
                take_status(row, status)
                changed = True
    withdrawn = [row.pk for row in rows if not row.made_here and not row.decision]
    Return.objects.filter(pk__in=withdrawn).delete()
    Return.objects.bulk_create(Return(order=order, **entry) for entry in entries.values())
    return changed or bool(withdrawn or entries)
