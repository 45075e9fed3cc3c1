"""Sends what is due, each delivery on a thread of its own that no reply needs."""

import threading
from collections import defaultdict
from functools import partial

from django.conf import settings

from orders.common.periodic import start_thread
from orders.outbox import KINDS, deliver, due_deliveries


class Senders:
    """The limit on threads is for each kind, so a kind that hangs uses up only its own."""

    def __init__(self) -> None:
        self.under_way: defaultdict[str, set[int]] = defaultdict(set)
        self.lock = threading.Lock()

    def send_due(self) -> None:
        due = due_deliveries().filter(kind__in=list(KINDS))
        for kind in due.values_list("kind", flat=True).distinct():
            self.send_due_of(kind)

    def send_due_of(self, kind: str) -> None:
        limit = settings.SUPPORT_OUTBOX_THREADS
        oldest_first = due_deliveries().filter(kind=kind).order_by("due_at")
        # As many as the limit, since some may be under way and not yet claimed.
        waiting = list(oldest_first.values_list("pk", flat=True)[:limit])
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
