"""How far an order and its parcels have come. Both policies merge parcels in this way."""

from orders.models import Order
from orders.store.records import EventRecord, ShipmentRecord, overlaid

PROGRESS = Order.Status.values


def merge_parcels(
    last: list[ShipmentRecord], theirs: list[ShipmentRecord], ours: list[ShipmentRecord]
) -> list[ShipmentRecord]:
    earlier = {parcel.tracking_number: parcel.status for parcel in last}
    now = {parcel.tracking_number: parcel for parcel in theirs}
    parcels = {parcel.tracking_number: parcel for parcel in ours}
    if now.keys() - earlier.keys():
        # A number that vanishes as a new one appears was corrected. One that only vanishes is missing from an old file.
        parcels = {number: parcel for number, parcel in parcels.items() if number in now or number not in earlier}
    for number, parcel in now.items():
        known = parcels.get(number) or ShipmentRecord(tracking_number=number)
        merged = overlaid(known, parcel)
        merged.events = merge_events(known.events or [], parcel.events or [])
        is_outdated = parcel.events and merged.events[-1].at > max(event.at for event in parcel.events)
        is_unchanged = parcel.status == earlier.get(number)
        if known.status is not None and (is_outdated or is_unchanged or known.status == "delivered"):
            merged.status = known.status
        parcels[number] = merged
    return list(parcels.values())


def merge_events(known: list[EventRecord], incoming: list[EventRecord]) -> list[EventRecord]:
    events = {(event.at, event.description): event for event in [*incoming, *known]}
    return sorted(events.values(), key=lambda event: event.at)
