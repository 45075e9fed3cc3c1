"""Sends what is due, each delivery on a thread of its own that no reply needs."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from orders.common.periodic import start_thread
from orders.models import Delivery
from orders.outbox import KINDS, deliver
from orders.outbox.holding import IS_FIRST, hold_blocked


def queued() -> QuerySet[Delivery]:
    """In the order of their index, so that reading the first few costs the same however many follow."""
    return Delivery.objects.filter(status=Delivery.Status.PENDING, is_held=False).order_by("kind", "due_at")


def kinds_due() -> Iterator[str]:
    earliest = queued().annotate(is_due=Q(due_at__lte=Now())).values_list("kind", "is_due")
    found = earliest.first()
    while found:
        kind, is_due = found
        if is_due and kind in KINDS:
            yield kind
        found = earliest.filter(kind__gt=kind).first()


def oldest_due(kind: str, limit: int) -> list[int]:
    due = queued().filter(kind=kind, due_at__lte=Now())
    if not KINDS[kind].in_order:
        return list(due.values_list("pk", flat=True)[:limit])
    oldest = dict(due.annotate(is_first=IS_FIRST).values_list("pk", "is_first")[:limit])
    if all(oldest.values()):
        return list(oldest)
    hold_blocked(due)
    return list(due.filter(IS_FIRST).values_list("pk", flat=True)[:limit])


class Senders:
    """The limit on threads is for each kind, so a kind that hangs uses up only its own."""

    def __init__(self) -> None:
        self.under_way: defaultdict[str, set[int]] = defaultdict(set)
        self.lock = threading.Lock()

    def send_due(self) -> None:
        for kind in kinds_due():
            self.send_due_of(kind)

    def send_due_of(self, kind: str) -> None:
        limit = settings.SUPPORT_OUTBOX_THREADS
        # As many as the limit, since some may be under way and not yet claimed.
        waiting = oldest_due(kind, limit)
        with self.lock:
            under_way = self.under_way[kind]
            for pk in waiting:
                if pk not in under_way and len(under_way) < limit:
                    start_thread(f"outbox: {kind} {pk}", partial(self.send, kind, pk))
                    under_way.add(pk)

    def send(self, kind: str, pk: int) -> None:
        try:
            deliver(pk)
        finally:
            with self.lock:
                self.under_way[kind].remove(pk)
        # A backlog, or the next in order, need not wait for the clock.
        self.send_due_of(kind)
