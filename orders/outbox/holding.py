"""Sets aside the entries that wait for an earlier one, so that a search for what is due passes over each only once.

`is_held` only saves that work. What may go is decided by `IS_FIRST`, so a wrong mark can delay but never reorder.
"""

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet

from orders.common.bulk import batched
from orders.models import Delivery
from orders.models.outbox import UNDELIVERED

HELD_AT_ONCE = 1000


def first_undelivered(kind: str | OuterRef, subject: str | OuterRef) -> QuerySet:
    return Delivery.objects.filter(UNDELIVERED, kind=kind, subject=subject).order_by("pk").values("pk")[:1]


IS_FIRST = Q(pk=first_undelivered(OuterRef("kind"), OuterRef("subject")))


def hold_blocked(deliveries: QuerySet[Delivery]) -> None:
    for ids in batched(deliveries.exclude(IS_FIRST).values_list("pk", flat=True), HELD_AT_ONCE):
        blocked = Delivery.objects.filter(pk__in=ids)
        with transaction.atomic():
            # Another worker may be marking the same rows, in another order.
            Delivery.objects.filter(pk__in=blocked.select_for_update(skip_locked=True)).update(is_held=True)
        # The one ahead may have gone meanwhile, and found no mark to take off.
        blocked.filter(IS_FIRST).update(is_held=False)


def release_next(delivery: Delivery) -> None:
    Delivery.objects.filter(pk=first_undelivered(delivery.kind, delivery.subject), is_held=True).update(is_held=False)


def release_unblocked() -> None:
    """For when the one ahead was skipped or deleted, or its worker died just after sending it."""
    Delivery.objects.filter(IS_FIRST, status=Delivery.Status.PENDING, is_held=True).update(is_held=False)
