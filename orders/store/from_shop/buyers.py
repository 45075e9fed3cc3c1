"""Customers: from their own records in the shop, from their orders, and from the files that came before."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.bulk import insert_missing
from orders.common.errors import Unreadable
from orders.common.text import fold
from orders.models import BuyerMatch, Customer, ImportConflict, PaymentMethod, UnreadableRecord
from orders.store import stored, writer
from orders.store.erased import hold_back, take_the_erasure_lock
from orders.store.merge.shop_wins import merged_customer
from orders.store.records import CustomerRecord
from orders.store.writer import Entry, Source


class Clash(Unreadable):
    """A file from another system may have used a buyer's ID for someone else, whose orders the buyer must not get."""

    def __init__(self, customer_id: str) -> None:
        reason = _(
            "The customer %(id)s here may be another person than in the shop, and cannot sign in. If they are the "
            "same, give them the shop's name and e-mail address here. If not, delete them and their orders here, "
            "and import them under another ID."
        )
        super().__init__(reason % {"id": customer_id})
        self.customer_id = customer_id


class LockedCustomer(NamedTuple):
    row: Customer
    record: CustomerRecord
    is_new: bool = False


def lock_customers(ids: Iterable[str]) -> dict[str, LockedCustomer]:
    """Makes those that are missing, as only a row can be locked. Nobody else sees those before the commit."""
    ids = set(ids)
    made = insert_missing(Customer, sorted(ids))
    rows = list(Customer.objects.filter(id__among=ids - made).order_by("pk").select_for_update(no_key=True))
    locked = {
        row.pk: LockedCustomer(row, record) for row, record in zip(rows, stored.customer_records(rows), strict=True)
    }
    for pk in made:
        locked[pk] = LockedCustomer(Customer(pk=pk), CustomerRecord(id=pk, payment_methods=[]), is_new=True)
    return locked


def store_customers(records: list[CustomerRecord], read_at: datetime) -> None:
    take_the_erasure_lock(shared=True)
    held = hold_back(records)
    records = [record for record in records if record.id not in held]
    customers = lock_customers(record.id for record in records)
    merged = {}
    for record in records:
        customer = customers[record.id]
        if not customer.row.read_at or customer.row.read_at <= read_at:
            require_same_person(customer, record)
            merged[record.id] = merged_customer(customer.record, record, is_newer=True)
    save_customers(customers, merged.values())
    Customer.objects.filter(id__among=merged).update(read_at=read_at)


def save_customers(customers: dict[str, LockedCustomer], merged: Iterable[CustomerRecord]) -> None:
    changed = [record for record in merged if record != customers[record.id].record]
    writer.write_customers([Entry(record, Source()) for record in changed])


def differ(ours: str, theirs: str) -> bool:
    return bool(ours and theirs) and fold(ours) != fold(theirs)


def agree(ours: str, theirs: str) -> bool:
    return bool(ours and theirs) and fold(ours) == fold(theirs)


def is_unlike(customer: Customer, name: str, email: str) -> bool:
    """One of the two differs, and the other does not speak for them. A blank is no agreement."""
    pairs = [(customer.name, name), (customer.email, email)]
    return any(differ(*pair) for pair in pairs) and not any(agree(*pair) for pair in pairs)


def may_be_someone_else(customer: Customer) -> bool:
    """Whether the ID came from elsewhere, and the shop has yet to bear it out. An address is its owner's anywhere."""
    if customer.read_at or "@" in customer.pk:
        return False
    shop_ids = set(customer.orders.values_list("shop_id", flat=True))
    if shop_ids:
        return shop_ids == {None}
    is_made_by_signing_in = customer.imported and not customer.import_digests
    return bool(customer.name or customer.email or customer.import_digests) and not is_made_by_signing_in


def require_same_person(locked: LockedCustomer, buyer: CustomerRecord) -> None:
    """Where the shop gives nothing but the ID, that has to do, as staff would have nothing to settle it by."""
    customer, name, email = locked.row, buyer.name or "", buyer.email or ""
    if locked.is_new or not (name or email) or not may_be_someone_else(customer):
        return
    if not (agree(customer.name, name) or agree(customer.email, email)):
        raise Clash(customer.pk)
    UnreadableRecord.objects.filter(kind="customer", shop_id=customer.pk).delete()


def merge_matched_customers() -> None:
    """Called once all of the shop has been read, when it is known whose each order is."""
    while match := BuyerMatch.objects.first():
        with transaction.atomic():
            pair = Customer.objects.filter(pk__in=[match.customer_id, match.buyer_id])
            locked = {each.pk: each for each in pair.order_by("pk").select_for_update(no_key=True)}
            customer, buyer = locked.get(match.customer_id), locked.get(match.buyer_id)
            if customer and buyer and is_same_person(customer, buyer):
                merge_into(customer, buyer)
            BuyerMatch.objects.filter(customer=match.customer_id).delete()


def is_same_person(customer: Customer, buyer: Customer) -> bool:
    """Anyone can register an address, so sharing one is not enough: every order has to be that buyer's too."""
    return not (
        customer.read_at
        or customer.orders.exists()
        or customer.buyer_matches.exclude(buyer=buyer).exists()
        or differ(customer.email, buyer.email)
        or is_unlike(customer, buyer.name, buyer.email)
        or (customer.user_id and buyer.user_id)
    )


def merge_into(customer: Customer, buyer: Customer) -> None:
    """All that is listed under the customer passes to the buyer, in whichever app its table is.

    A table that hides its relation (`related_name="+"`), as those of signing in do, loses its rows with the customer.
    """
    for relation in Customer._meta.related_objects:
        if relation.one_to_many and relation.related_model not in (PaymentMethod, BuyerMatch):
            table = relation.field.model._base_manager
            locked = table.filter(**{relation.field.name: customer}).order_by("pk").select_for_update(no_key=True)
            table.filter(pk__in=list(locked.values_list("pk", flat=True))).update(**{relation.field.name: buyer})
    merged = merged_customer(stored.customer_record(buyer), stored.customer_record(customer), is_newer=False)
    writer.write_customers([Entry(merged, Source())])
    ImportConflict.objects.filter(customer=customer).update(customer=buyer)
    customer.delete()
    if customer.user_id:
        Customer.objects.filter(pk=buyer.pk).update(user=customer.user_id)
