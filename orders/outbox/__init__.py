"""Whatever must reach another system: at least once, in order, and with staff told if it will not go.

A row is written in the transaction that causes it, so it is neither lost nor sent for a change that was rolled back.
"""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils.functional import Promise

from orders.common.database import release_connection, renewing
from orders.common.text import storable
from orders.models import Delivery
from orders.outbox.holding import IS_FIRST, release_next, release_unblocked

logger = logging.getLogger(__name__)

Status = Delivery.Status
KEPT_ONCE_SENT = timedelta(days=7)
POSTPONED_BY = timedelta(minutes=1)


class NotDelivered(Exception):
    """The other system did not take it. With `final`, trying again will not help."""

    def __init__(self, reason: str, *, final: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.final, self.retry_after = final, retry_after


class Postponed(Exception):
    """It cannot go until a person has put something right, of which they are told. Waiting uses up no tries."""


@dataclass(frozen=True)
class Kind:
    """One way out. Each has threads of its own, so a webhook receiver that hangs holds up no e-mail."""

    name: str
    label: Promise | str
    send: Callable[[Delivery], None]
    # The seconds to wait after each failure. When they are used up, so are the tries.
    backoff: Sequence[int]
    # Whether a delivery waits for all earlier ones with its subject, even one that has been given up.
    in_order: bool = False
    # Tells staff, and why, of one that is given up. That one is then skipped, so that later ones go.
    on_given_up: Callable[[Delivery, str], None] | None = None

    def add(self, *, subject: str, event: str = "", body: str = "", delay: float = 0) -> Delivery:
        due_at = Now() + timedelta(seconds=delay)
        return Delivery.objects.create(kind=self.name, subject=subject, event=event, body=body, due_at=due_at)

    def pending(self, subject: str) -> QuerySet[Delivery]:
        return Delivery.objects.filter(kind=self.name, subject=subject, status=Status.PENDING)


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind


def due_deliveries() -> QuerySet[Delivery]:
    in_order = Q(kind__in=[kind.name for kind in KINDS.values() if kind.in_order])
    return Delivery.objects.filter(~in_order | IS_FIRST, status=Status.PENDING, due_at__lte=Now())


def deliver(pk: int | str) -> None:
    """Make one try, if it is due and no other worker has claimed it."""
    due = due_deliveries().filter(pk=pk)
    delivery = due.first()
    if not delivery:
        return
    kind, attempt = KINDS[delivery.kind], delivery.attempts + 1
    lease = timedelta(seconds=settings.SUPPORT_LEASE_SECONDS)
    if not due.filter(attempts=delivery.attempts).update(attempts=attempt, due_at=Now() + lease):
        return
    release_connection()
    still_ours = Delivery.objects.filter(pk=pk, attempts=attempt, status=Status.PENDING)
    try:
        with renewing(f"delivery {pk}", lambda: still_ours.update(due_at=Now() + lease), lasts=lease.total_seconds()):
            kind.send(delivery)
    except Postponed as obstacle:
        still_ours.update(attempts=delivery.attempts, due_at=Now() + POSTPONED_BY, error=storable(str(obstacle)))
    except Exception as error:
        reason = storable(str(error) if isinstance(error, NotDelivered) else f"{type(error).__name__}: {error}")
        logger.warning("Try %d of %s %s failed: %s", attempt, kind.name, pk, reason)
        if attempt > len(kind.backoff) or (isinstance(error, NotDelivered) and error.final):
            with transaction.atomic():
                status = Status.SKIPPED if kind.on_given_up else Status.FAILED
                if still_ours.update(status=status, error=reason) and kind.on_given_up:
                    kind.on_given_up(delivery, reason)
        else:
            asked = error.retry_after if isinstance(error, NotDelivered) else 0
            wait = timedelta(seconds=max(asked, kind.backoff[attempt - 1]) * random.uniform(1, 1.2))
            still_ours.update(due_at=Now() + wait, error=reason)
    else:
        still_ours.update(status=Status.DELIVERED, error="")
    if kind.in_order:
        release_next(delivery)


def send_again(deliveries: QuerySet[Delivery]) -> None:
    deliveries.update(status=Status.PENDING, attempts=0, due_at=Now(), is_held=False)


def skip(deliveries: QuerySet[Delivery]) -> None:
    deliveries.exclude(status=Status.DELIVERED).update(status=Status.SKIPPED)
    release_unblocked()


def prune() -> None:
    """A webhook's body holds a customer's details, so it is kept only while someone may want to send it again."""
    Delivery.objects.filter(status__in=[Status.DELIVERED, Status.SKIPPED], due_at__lt=Now() - KEPT_ONCE_SENT).delete()
