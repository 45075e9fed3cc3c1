"""The one state machine of a write. Every move is made under the customer's lock, in a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from orders.changes.base import Actor, lock_customer
from orders.common.text import storable
from orders.gifts import record_gift
from orders.models import Delivery, Return, ShopWrite

Status = ShopWrite.Status
Ending = ShopWrite.Ending
# A new write may start with any status. Only what staff do leads back to `APPLYING`, and so to another sending.
MOVES: dict[str, set[Status]] = {
    Status.APPLYING: {Status.SENT, Status.PENDING, *ShopWrite.WITH_STAFF, Status.DONE, Status.REFUSED},
    Status.SENT: {Status.PENDING, Status.IN_DOUBT, Status.BY_HAND, Status.DONE},
    Status.PENDING: {Status.IN_DOUBT, Status.BY_HAND, Status.DONE},
    Status.TO_APPROVE: {Status.APPLYING, Status.PENDING, Status.DONE, Status.REFUSED},
    Status.BY_HAND: {Status.APPLYING, Status.PENDING, Status.DONE, Status.REFUSED},
    Status.IN_DOUBT: {Status.APPLYING, Status.PENDING, Status.BY_HAND, Status.DONE, Status.REFUSED},
    Status.DONE: set(),
    Status.REFUSED: set(),
}


@contextmanager
def locked(write: ShopWrite) -> Iterator[ShopWrite]:
    """The write as it is now."""
    with transaction.atomic():
        lock_customer(write.customer_id)
        yield ShopWrite.objects.get(pk=write.pk)


def move(write: ShopWrite, status: Status, reason: str = "") -> None:
    """Store it, and leave what follows in the outbox. A new write is reported by whoever began it."""
    is_new = write._state.adding
    if not is_new and status not in MOVES[write.status]:
        raise ValueError(f"Write {write.pk} cannot go from {write.status} to {status}.")
    write.status, write.reason = status, storable(reason)
    if status == Status.SENT:  # It is the same round of tries, and still "under way" to the customer.
        write.save()
        return
    write.give_up_at, write.awaits_report = None, True
    write.save()
    if is_new:
        record_gift(write, by_staff=Actor(write.actor).is_staff)
    if status == Status.APPLYING:
        enqueue(write, Delivery.SHOP_WRITE)
    if status == Status.PENDING:
        enqueue(write, Delivery.PENDING_REFUND)
    if not is_new:
        enqueue(write, Delivery.WRITE_REPORT)


def refuse(write: ShopWrite, ending: Ending, reason: str) -> None:
    """End it with nothing changed. `finishing.finish` is the other way to end."""
    if write.is_review:  # The request is whole again, for another decision.
        Return.objects.filter(pk__in=[write.request_id], decision__isnull=True).update(declined=None)
    write.ending = ending
    move(write, Status.REFUSED, reason)


def enqueue(write: ShopWrite, kind: str) -> None:
    subject = f"order {write.order.number}" if write.order else f"customer {write.customer_id}"
    Delivery.objects.create(kind=kind, subject=subject, event=write.change, body=str(write.pk))
