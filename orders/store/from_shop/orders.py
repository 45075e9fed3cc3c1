"""Finds the row that each of the shop's orders belongs in, and whose it is."""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from orders.common.errors import Unreadable
from orders.common.text import number_key
from orders.models import BuyerMatch, Customer, HistoryEntry, Order, Return, ShopWrite
from orders.models.customers import ERASED, GUEST
from orders.store.erased import Anonymiser, is_from_before, keys_among, take_the_erasure_lock
from orders.store.exporting import ORDER_PARTS, ORDER_VALUES, Data, customer_data, order_data, plain
from orders.store.from_shop import buyers
from orders.store.merge.shop_wins import merged_order, update_returns
from orders.store.writer import OrderWriter, only

# A file's times may be in any zone.
SAME_ORDER_WITHIN = timedelta(days=2)


@dataclass
class IncomingOrder:
    shop_id: str
    record: Data
    buyer: Data
    status_in_the_shop: str

    @property
    def names_its_buyer(self) -> bool:
        return not self.buyer["id"].startswith(GUEST)

    def left_with(self, owner: str) -> "IncomingOrder":
        buyer = only(self.buyer, ["payment_methods"]) | {"id": owner}
        return replace(self, record=self.record | {"customer": owner}, buyer=buyer)

    def kept_by(self, keeper: Customer) -> "IncomingOrder":
        return replace(self, record=Anonymiser(keeper)(self.record), buyer={"id": keeper.pk})

    @property
    def placed_at(self) -> datetime | None:
        return datetime.fromisoformat(self.record["placed_at"]) if "placed_at" in self.record else None


def store_orders(readings: list[IncomingOrder], read_at: datetime) -> None:
    keys = [number_key(reading.record["number"]) for reading in readings]
    candidates = Order.objects.filter(Q(shop_id__in=[r.shop_id for r in readings]) | Q(number_key__in=keys))
    take_the_erasure_lock(shared=True)
    readings = keeping_the_erased_out(readings, candidates)
    owners = candidates.values_list("customer", flat=True)
    customers = buyers.lock_customers(
        [*owners, *(reading.buyer["id"] for reading in readings if reading.names_its_buyer)]
    )
    rows = list(candidates.order_by("pk").select_for_update(no_key=True).prefetch_related(*ORDER_PARTS))
    fresh, records, stored, unchanged = [], [], {}, []
    for reading in readings:
        order = row_of(reading, rows)
        if order and order.read_at and order.read_at > read_at:
            continue
        if order and not reading.names_its_buyer:  # The shop may only be withholding who it is.
            reading = reading.left_with(order.customer_id)
        record, buyer = reading.record, reading.buyer["id"]
        if buyer not in customers:
            customers |= buyers.lock_customers([buyer])
        if reading.names_its_buyer and not (order and order.customer_id == buyer):
            buyers.require_same_person(customers[buyer], reading.buyer)
        last_said = json.dumps({"status": reading.status_in_the_shop})
        if order:
            record = merged_order(order, record)
            changed = changes_in(order, record)
            if "returns" in reading.record and update_returns(order, reading.record["returns"]):
                changed.append("returns")
            follow_the_shop(order, reading, changed)
            stored[record["number"]] = order
        fresh.append(replace(reading, record=record))
        if order and not changed and order.imported == last_said:
            unchanged.append(order.pk)
        else:
            records.append(record | {"shop_id": reading.shop_id, "read_at": plain(read_at), "imported": last_said})
    update_buyers(customers, fresh)
    OrderWriter("shop_id", [*ORDER_VALUES, "read_at", "imported"]).write(records, stored)
    Order.objects.filter(pk__in=unchanged).update(read_at=read_at)


def keeping_the_erased_out(readings: list[IncomingOrder], candidates: QuerySet[Order]) -> list[IncomingOrder]:
    """An erased person's orders go on following the shop, without the person. A new order is a new start."""
    keys = keys_among(reading.buyer.get(name, "") for reading in readings for name in ("id", "email"))
    if not keys and not candidates.filter(customer__id__startswith=ERASED).exists():
        return readings
    rows, kept = list(candidates.select_related("customer")), []
    for reading in readings:
        key = keys.get(reading.buyer["id"])
        order = closest_row(reading, rows)
        if order and order.customer.is_erased:
            is_theirs = order.shop_id or key or reading.buyer.get("email") in keys
            if is_theirs or not is_another_order(order, reading):
                reading = reading.kept_by(order.customer)
        elif key and not order and is_from_before(reading.record, key):
            reading = reading.kept_by(key.keeper)
        kept.append(reading)
    return kept


def closest_row(reading: IncomingOrder, rows: list[Order]) -> Order | None:
    """The order with the shop's ID, or else one from a file with its number, which may be `#1001` for `1001`."""
    number = reading.record["number"]
    from_files = [row for row in rows if not row.shop_id and row.number_key == number_key(number)]
    known = [row for row in rows if row.shop_id == reading.shop_id]
    return next(iter(known or sorted(from_files, key=lambda row: row.number != number)), None)


def row_of(reading: IncomingOrder, rows: list[Order]) -> Order | None:
    number, order = reading.record["number"], closest_row(reading, rows)
    is_taken = any(row.number == number and row is not order for row in rows)
    if is_taken or (order and not order.shop_id and is_another_order(order, reading)):
        raise Unreadable(_("Another order here already has the number %(number)s.") % {"number": number})
    return order


def is_another_order(order: Order, reading: IncomingOrder) -> bool:
    """A shop that has moved from another system may use its numbers again."""
    owner, name, email = order.customer, reading.buyer.get("name", ""), reading.buyer.get("email", "")
    if buyers.agree(owner.email, email):
        return False
    if order.placed_at and reading.placed_at:
        return abs(order.placed_at - reading.placed_at) > SAME_ORDER_WITHIN
    return owner.pk != reading.buyer["id"] or buyers.is_unlike(owner, name, email)


def changes_in(order: Order, record: Data) -> list[str]:
    ours = order_data(order)
    changed = [name for name in ours | record if ours.get(name) != record.get(name)]
    if sorted(map(str, ours["payments"])) == sorted(map(str, record["payments"])):
        return [name for name in changed if name != "payments"]
    return changed


def follow_the_shop(order: Order, reading: IncomingOrder, changed: list[str]) -> None:
    """Take the shop's ID, number and buyer. Conversations never go with a single order."""
    buyer = reading.buyer["id"]
    if order.customer_id != buyer and order.shop_id:
        order.returns.update(conversation_id=None)  # Or the former owner would be told of another's order.
        BuyerMatch.objects.filter(customer=order.customer_id).delete()
    # One that staff typed in proves nothing, or they could have a record of their own merged into anyone's.
    elif order.customer_id != buyer and order.imported:
        BuyerMatch.objects.get_or_create(customer_id=order.customer_id, buyer_id=buyer)
    if not order.shop_id or {"number", "customer"} & {*changed}:
        order.shop_id, order.number, order.customer_id = reading.shop_id, reading.record["number"], buyer
        order.save(update_fields=["shop_id", "number", "number_key", "customer"])
    if changed:
        details = {"fields": changed}
        HistoryEntry.objects.create(order=order, customer_id=buyer, actor="import", change="import", details=details)


def update_buyers(customers: dict[str, Customer], readings: list[IncomingOrder]) -> None:
    """A customer's own record in the shop counts for most, and then their latest order."""
    theirs = Order.objects.filter(customer__in=customers, placed_at__isnull=False)
    latest = dict(theirs.values_list("customer").annotate(Max("placed_at")))
    merged: dict[str, Data] = {}
    for reading in readings:
        customer, placed_at = customers[reading.buyer["id"]], reading.placed_at
        if is_latest := not placed_at or placed_at >= latest.get(customer.pk, placed_at):
            latest |= {customer.pk: placed_at} if placed_at else {}
        ours = merged.get(customer.pk) or customer_data(customer)
        ours = buyers.merged_customer(ours, reading.buyer, is_newer=is_latest and not customer.read_at)
        entries = [*reading.record.get("payments", []), *reading.record.get("returns", [])]
        named = [{"id": entry["method"], "kind": "other"} for entry in entries if "method" in entry]
        merged[customer.pk] = buyers.merged_customer(ours, {"payment_methods": named}, is_newer=False)
    buyers.save_customers(customers, merged)


def remove_orders(shop_ids: list[str], read_at: datetime) -> None:
    orders = Order.objects.filter(shop_id__in=shop_ids, read_at__lte=read_at)
    buyers.lock_customers(orders.values_list("customer", flat=True))
    if ShopWrite.objects.filter(order__in=orders).exclude(status__in=["done", "refused"]).exists():
        raise Unreadable(_("The order was deleted in the shop, but a change or a refund for it is still open here."))
    ours = Return.objects.filter(Q(made_here=True) | Q(conversation_id__isnull=False), order__in=orders)
    if ours.exclude(status=Return.Status.REJECTED).exists():  # An order in the bin may come back, but without these.
        raise Unreadable(_("The order was deleted in the shop, but has a return here. Restore it, or delete it here."))
    orders.delete()
