"""Finds the row that each of the shop's orders belongs in, and whose it is."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from orders.common.errors import Unreadable
from orders.common.text import number_key
from orders.models import BuyerMatch, Customer, Delivery, Order, Return, ShopWrite
from orders.models.customers import ERASED, GUEST
from orders.store import stored, writer
from orders.store.erased import Anonymiser, is_from_before, keys_among, take_the_erasure_lock
from orders.store.from_shop import buyers
from orders.store.merge import shop_wins
from orders.store.records import CustomerRecord, MethodRecord, OrderRecord, differing_fields
from orders.store.writer import OrderEntry, Source

# A file's times may be in any zone.
SAME_ORDER_WITHIN = timedelta(days=2)


@dataclass
class IncomingOrder:
    """A connector's order, validated."""

    shop_id: str
    record: OrderRecord
    buyer: CustomerRecord
    withholds_lines: bool

    @property
    def names_its_buyer(self) -> bool:
        return not self.buyer.id.startswith(GUEST)

    def left_with(self, owner: str) -> "IncomingOrder":
        buyer = self.buyer.without_details().model_copy(update={"id": owner})
        return replace(self, record=self.record.model_copy(update={"customer": owner}), buyer=buyer)

    def kept_by(self, keeper: Customer) -> "IncomingOrder":
        return replace(self, record=Anonymiser(keeper).order(self.record), buyer=CustomerRecord(id=keeper.pk))


def store_orders(batch: list[IncomingOrder], read_at: datetime) -> None:
    keys = [number_key(incoming.record.number) for incoming in batch]
    candidates = Order.objects.filter(Q(shop_id__among=[each.shop_id for each in batch]) | Q(number_key__among=keys))
    take_the_erasure_lock(shared=True)
    owners = list(candidates.values_list("customer", flat=True))
    batch = keeping_the_erased_out(batch, candidates, owners)
    customers = buyers.lock_customers([*owners, *(each.buyer.id for each in batch if each.names_its_buyer)])
    rows = list(candidates.order_by("pk").select_for_update(no_key=True).prefetch_related(*stored.ORDER_PARTS))
    fresh, entries, unchanged = [], [], []
    for incoming in batch:
        order = row_of(incoming, rows)
        if order and order.read_at and order.read_at > read_at:
            continue
        if order and not incoming.names_its_buyer:  # The shop may only be withholding who it is.
            incoming = incoming.left_with(order.customer_id)
        buyer = incoming.buyer.id
        if buyer not in customers:
            customers |= buyers.lock_customers([buyer])
        if incoming.names_its_buyer and not (order and order.customer_id == buyer):
            buyers.require_same_person(customers[buyer], incoming.buyer)
        last_said = stored.status_snapshot(incoming.record.status)
        source = Source(shop_id=incoming.shop_id, read_at=read_at, imported=last_said)
        entry = merge_with(order, incoming, source) if order else OrderEntry(incoming.record, source)
        fresh.append(replace(incoming, record=entry.record))
        if order and not entry.changed and order.imported == last_said:
            unchanged.append(order.pk)
        else:
            entries.append(entry)
    update_buyers(customers, fresh)
    writer.write_orders(entries, key="shop_id")
    Order.objects.filter(pk__in=unchanged).update(read_at=read_at)


def merge_with(order: Order, incoming: IncomingOrder, source: Source) -> OrderEntry:
    ours = stored.order_record(order)
    merged = shop_wins.merged_order(order, ours, incoming.record)
    if incoming.withholds_lines:
        merged.lines = ours.lines
    withdrawn: list[Return] = []
    if incoming.record.returns is not None:
        returns = shop_wins.merged_returns(list(order.returns.all()), incoming.record.returns)
        merged.returns, withdrawn = returns.records, returns.withdrawn
        for row, status in returns.restated.items():
            report_return(row, status)
    changed = differing_fields(ours, merged)
    if "payments" in changed and Counter(ours.payments) == Counter(merged.payments):
        changed.remove("payments")
    follow_the_shop(order, incoming, changed)
    return OrderEntry(merged, source, row=order, changed=changed, withdrawn_returns=withdrawn)


def report_return(row: Return, status: str) -> None:
    """A customer who asked here is told of a decision that was made in the shop."""
    # Accepting a request approves it on the way, and the shop shows a lapse as a rejection.
    is_turned_down = status == Return.Status.REJECTED
    reviews = ShopWrite.REJECTIONS + ShopWrite.LAPSES if is_turned_down else ShopWrite.APPROVALS + ShopWrite.ACCEPTANCES
    is_our_own_decision = row.shop_writes.filter(status__in=ShopWrite.OPEN, change__in=reviews).exists()
    if row.conversation_id and status != Return.Status.REQUESTED and not is_our_own_decision:
        Delivery.objects.create(kind=Delivery.RETURN_REPORT, subject=f"order {row.order.number}", body=str(row.pk))


def keeping_the_erased_out(
    batch: list[IncomingOrder], candidates: QuerySet[Order], owners: list[str]
) -> list[IncomingOrder]:
    """An erased person's orders go on following the shop, without the person. A new order is a new start."""
    keys = keys_among(name or "" for each in batch for name in (each.buyer.id, each.buyer.email))
    if not keys and not any(owner.startswith(ERASED) for owner in owners):
        return batch
    rows, kept = list(candidates.select_related("customer")), []
    for incoming in batch:
        key = keys.get(incoming.buyer.id)
        order = closest_row(incoming, rows)
        if order and order.customer.is_erased:
            is_theirs = order.shop_id or key or incoming.buyer.email in keys
            if is_theirs or not is_another_order(order, incoming):
                incoming = incoming.kept_by(order.customer)
        elif key and not order and is_from_before(incoming.record, key):
            incoming = incoming.kept_by(key.keeper)
        kept.append(incoming)
    return kept


def closest_row(incoming: IncomingOrder, rows: list[Order]) -> Order | None:
    """The order with the shop's ID, or else one from a file with its number, which may be `#1001` for `1001`."""
    number = incoming.record.number
    from_files = [row for row in rows if not row.shop_id and row.number_key == number_key(number)]
    known = [row for row in rows if row.shop_id == incoming.shop_id]
    return next(iter(known or sorted(from_files, key=lambda row: row.number != number)), None)


def row_of(incoming: IncomingOrder, rows: list[Order]) -> Order | None:
    number, order = incoming.record.number, closest_row(incoming, rows)
    is_taken = any(row.number == number and row is not order for row in rows)
    if is_taken or (order and not order.shop_id and is_another_order(order, incoming)):
        raise Unreadable(_("Another order here already has the number %(number)s.") % {"number": number})
    return order


def is_another_order(order: Order, incoming: IncomingOrder) -> bool:
    """A shop that has moved from another system may use its numbers again."""
    owner, name, email = order.customer, incoming.buyer.name or "", incoming.buyer.email or ""
    if buyers.agree(owner.email, email):
        return False
    if order.placed_at and incoming.record.placed_at:
        return abs(order.placed_at - incoming.record.placed_at) > SAME_ORDER_WITHIN
    return owner.pk != incoming.buyer.id or buyers.is_unlike(owner, name, email)


def follow_the_shop(order: Order, incoming: IncomingOrder, changed: list[str]) -> None:
    """Take the shop's ID, number and buyer. Conversations never go with a single order."""
    buyer = incoming.buyer.id
    if order.customer_id != buyer and order.shop_id:
        order.returns.update(conversation_id=None)  # Or the former owner would be told of another's order.
        BuyerMatch.objects.filter(customer=order.customer_id).delete()
    # One that staff typed in proves nothing, or they could have a record of their own merged into anyone's.
    elif order.customer_id != buyer and order.imported:
        BuyerMatch.objects.get_or_create(customer_id=order.customer_id, buyer_id=buyer)
    if not order.shop_id or {"number", "customer"} & {*changed}:
        order.shop_id, order.number, order.customer_id = incoming.shop_id, incoming.record.number, buyer
        order.save(update_fields=["shop_id", "number", "number_key", "customer"])


def update_buyers(customers: dict[str, buyers.LockedCustomer], batch: list[IncomingOrder]) -> None:
    """A customer's own record in the shop counts for most, and then their latest order."""
    theirs = Order.objects.filter(customer__id__among=customers, placed_at__isnull=False)
    latest = dict(theirs.values_list("customer").annotate(Max("placed_at")))
    merged: dict[str, CustomerRecord] = {}
    for incoming in batch:
        locked, placed_at = customers[incoming.buyer.id], incoming.record.placed_at
        customer = locked.row
        is_latest = not placed_at or placed_at >= latest.get(customer.pk, placed_at)
        if is_latest and placed_at:
            latest[customer.pk] = placed_at
        ours = merged.get(customer.pk) or locked.record
        changed_at = customer.details_changed_at
        is_outdated = bool(customer.read_at or (changed_at and (not placed_at or placed_at < changed_at)))
        ours = shop_wins.merged_customer(ours, incoming.buyer, is_newer=is_latest and not is_outdated)
        methods = {method.id: method for method in ours.payment_methods or []}
        for code in incoming.record.methods_named():
            if code not in methods:
                methods[code] = MethodRecord(id=code, kind="other")
        ours.payment_methods = list(methods.values())
        merged[customer.pk] = ours
    buyers.save_customers(customers, merged.values())


def remove_orders(shop_ids: list[str], read_at: datetime) -> None:
    orders = Order.objects.filter(shop_id__in=shop_ids, read_at__lte=read_at)
    buyers.lock_customers(orders.values_list("customer", flat=True))
    if ShopWrite.objects.filter(order__in=orders).exclude(status__in=["done", "refused"]).exists():
        raise Unreadable(_("The order was deleted in the shop, but a change or a refund for it is still open here."))
    ours = Return.objects.filter(Q(made_here=True) | Q(conversation_id__isnull=False), order__in=orders)
    if ours.exclude(status=Return.Status.REJECTED).exists():  # An order in the bin may come back, but without these.
        raise Unreadable(_("The order was deleted in the shop, but has a return here. Restore it, or delete it here."))
    orders.delete()
