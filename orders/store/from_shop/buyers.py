"""Customers: from their own records in the shop, from their orders, and from the files that came before."""

from collections.abc import Callable, Iterable
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.errors import Unreadable
from orders.common.text import fold
from orders.models import BuyerMatch, Customer, ImportConflict, UnreadableRecord
from orders.store.erased import hold_back, take_the_erasure_lock
from orders.store.exporting import Data, customer_data
from orders.store.importer import as_data
from orders.store.merge.shop_wins import merged_address
from orders.store.records import CustomerRecord
from orders.store.writer import only, write_customers

DETAILS = ("name", "email", "phone", "wechat_openid", "address")
# Each is given a customer and the buyer that they turned out to be, both locked, and moves what it keeps for them.
ON_MERGE: list[Callable[[Customer, Customer], None]] = []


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


def lock_customers(ids: Iterable[str]) -> dict[str, Customer]:
    """Makes those that are missing, as only a row can be locked."""
    ids = sorted(set(ids))
    rows = Customer.objects.filter(pk__in=ids)
    missing = set(ids) - set(rows.values_list("pk", flat=True))
    Customer.objects.bulk_create([Customer(pk=pk) for pk in sorted(missing)], ignore_conflicts=True)
    locked = rows.order_by("pk").select_for_update(no_key=True).prefetch_related("payment_methods")
    return {customer.pk: customer for customer in locked}


def store_customers(raw_records: list[Data], read_at: datetime) -> None:
    records = [as_data(CustomerRecord, raw) for raw in raw_records]
    take_the_erasure_lock(shared=True)
    held = hold_back(records)
    records = [record for record in records if record["id"] not in held]
    customers, merged = lock_customers(record["id"] for record in records), {}
    for record in records:
        customer = customers[record["id"]]
        if not customer.read_at or customer.read_at <= read_at:
            require_same_person(customer, record)
            merged[customer.pk] = merged_customer(customer_data(customer), record, is_newer=True)
    save_customers(customers, merged)
    Customer.objects.filter(pk__in=merged).update(read_at=read_at)


def merged_customer(ours: Data, theirs: Data, *, is_newer: bool) -> Data:
    """Older details only fill blanks. A payment method is never removed, as a ledger may name it."""
    details = {name: value for name, value in only(theirs, DETAILS).items() if value}
    if "address" in details:
        details["address"] = merged_address(ours.get("address"), details["address"])
    methods = {method["id"]: method for method in ours["payment_methods"]}
    for method in theirs.get("payment_methods", []):
        known = methods.get(method["id"], {})
        methods[method["id"]] = known | method if is_newer else method | known
    return (ours | details if is_newer else details | ours) | {"payment_methods": list(methods.values())}


def save_customers(customers: dict[str, Customer], merged: dict[str, Data]) -> None:
    write_customers(
        [
            record | {"imported": customers[pk].imported, "import_digests": customers[pk].import_digests}
            for pk, record in merged.items()
            if record != customer_data(customers[pk])
        ]
    )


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
    if shop_ids := set(customer.orders.values_list("shop_id", flat=True)):
        return shop_ids == {None}
    is_made_by_signing_in = customer.imported and not customer.import_digests
    return bool(customer.name or customer.email or customer.import_digests) and not is_made_by_signing_in


def require_same_person(customer: Customer, buyer: Data) -> None:
    """Where the shop gives nothing but the ID, that has to do, as staff would have nothing to settle it by."""
    name, email = buyer.get("name", ""), buyer.get("email", "")
    if not (name or email) or not may_be_someone_else(customer):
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
    for move in ON_MERGE:
        move(customer, buyer)
    merged = merged_customer(customer_data(buyer), customer_data(customer), is_newer=False)
    save_customers({buyer.pk: buyer}, {buyer.pk: merged})
    customer.history.update(customer=buyer)
    customer.shop_writes.update(customer=buyer)
    ImportConflict.objects.filter(customer=customer).update(customer=buyer)
    customer.delete()
    if customer.user_id:
        Customer.objects.filter(pk=buyer.pk).update(user=customer.user_id)
