"""What keeps an erased person from coming back with the shop's data.

Their orders belong to a *keeper*: a customer with a random ID and no details.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import connection
from django.utils import timezone

from orders.models import Customer, ErasedKey, Order, Variant
from orders.store.records import CustomerRecord, OrderRecord
from orders.store.stored import restored

# The fields of an order, of a change's terms and of their parts that can say who someone is.
PERSONAL = {"address", "old_address", "reason", "details", "label", "shipments", "note", "shop_notes", "pay_url"}
ERASURE_LOCK = 0x45524153


def take_the_erasure_lock(*, shared: bool) -> None:
    """A sync shares it, or could make the row of a customer again just after they were erased."""
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        connection.cursor().execute(f"SELECT {function}(%s)", [ERASURE_LOCK])


def key_of(name: str) -> str:
    """Not keyed by `SECRET_KEY`, as a change of that would bring everyone back."""
    return hashlib.sha256(f"erased {name.lower() if '@' in name else name}".encode()).hexdigest()


def keys_among(names: Iterable[str]) -> dict[str, ErasedKey]:
    """Those of these IDs and e-mail addresses that were erased once. The person may have come back since."""
    if not ErasedKey.objects.exists():
        return {}
    digests = {name: key_of(name) for name in names if name}
    keys = {key.digest: key for key in ErasedKey.objects.filter(digest__among=digests.values())}
    return {name: keys[digest] for name, digest in digests.items() if digest in keys}


def still_erased(emails: Mapping[str, str]) -> set[str]:
    """Of customers' IDs, each with its address, those that name an erased person who has not come back."""
    keys = keys_among([*emails, *emails.values()])
    ids = {pk for pk, email in emails.items() if pk in keys or email in keys}
    return ids - set(Customer.objects.filter(pk__in=ids).values_list("pk", flat=True))


def hold_back(records: list[CustomerRecord]) -> set[str]:
    """The IDs of the customers' records that must not be stored. An ID known only by its address is noted too."""
    emails = {record.id: record.email or "" for record in records}
    held = still_erased(emails)
    keys = keys_among(emails[pk] for pk in held) if held else {}
    for pk in held:
        key = keys.get(emails[pk])
        if key:
            ErasedKey.objects.get_or_create(pk=key_of(pk), defaults={"keeper": key.keeper, "erased_on": key.erased_on})
    return held


def is_from_before(order: OrderRecord, key: ErasedKey) -> bool:
    """Whether an order that was never here belongs to what was erased. One that has yet to ship needs its address."""
    if not order.placed_at or order.status in (Order.Status.UNPAID, Order.Status.PAID):
        return False
    return timezone.localdate(order.placed_at) < key.erased_on


class Anonymiser:
    """Takes the person out of an order's record or a change's terms, and leaves the goods and the amounts."""

    def __init__(self, keeper: Customer) -> None:
        self.keeper = keeper
        self.codes = {"", *keeper.payment_methods.values_list("code", flat=True)}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self(each) for each in value]
        if not isinstance(value, dict):
            return value
        kept = {name: self.field(name, part) for name, part in value.items() if name not in PERSONAL}
        if value.get("options"):
            kept["options"] = self.options(value.get("sku", ""), value["options"])
        # A line leaves out options that it does not have, where the goods in a change's terms always list them.
        if "quantity" in kept and not kept.get("options"):
            kept.pop("options", None)
        return kept

    def order(self, record: OrderRecord) -> OrderRecord:
        return restored(OrderRecord, self(record.model_dump(exclude_none=True)))

    def field(self, name: str, value: Any) -> Any:
        if name == "customer":
            return self.keeper.pk
        return self.code(value) if name in ("method", "code") and isinstance(value, str) else self(value)

    def code(self, code: str) -> str:
        """A payment method's ID, which may be an account's address. Any that the keeper lacks gets another."""
        return code if code in self.codes else key_of(f"{self.keeper.pk} {code}")[:12]

    def options(self, sku: str, options: dict[str, str]) -> dict[str, str]:
        """Only the catalogue's stay. Any other was typed by the buyer, such as a name to engrave."""
        listed = Variant.objects.filter(sku=sku).values_list("options", flat=True).first() or {}
        return {name: value for name, value in options.items() if listed.get(name) == value}
