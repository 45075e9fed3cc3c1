"""Sends what is due, on threads that no reply needs."""

import logging
import threading
from queue import SimpleQueue

from django.conf import settings

from orders.common.database import release_connection, unprepared
from orders.outbox import KINDS, deliver, due_deliveries

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 0.5


class Outbox:
    """One thread looks for due deliveries, and hands each to an idle thread of its kind."""

    def __init__(self) -> None:
        self.queues: dict[str, SimpleQueue[int]] = {kind: SimpleQueue() for kind in KINDS}
        self.under_way: dict[str, set[int]] = {kind: set() for kind in KINDS}
        self.look_again = threading.Event()

    def start(self) -> None:
        for kind in list(KINDS) * settings.SUPPORT_OUTBOX_THREADS:
            threading.Thread(target=self.keep_sending, args=[kind], name=f"outbox-{kind}", daemon=True).start()
        threading.Thread(target=self.keep_looking, name="outbox", daemon=True).start()

    def keep_looking(self) -> None:
        while True:
            self.look_again.clear()
            try:
                self.hand_out()
            except Exception:
                logger.exception("The outbox could not be read.")
            finally:
                release_connection()
            self.look_again.wait(SECONDS_BETWEEN_LOOKS)

    @unprepared()
    def hand_out(self) -> None:
        due = due_deliveries().filter(kind__in=self.queues)
        for kind in due.values_list("kind", flat=True).distinct():
            taken = self.under_way[kind].copy()
            waiting = due.filter(kind=kind).exclude(pk__in=taken).order_by("due_at").values_list("pk", flat=True)
            for pk in waiting[: settings.SUPPORT_OUTBOX_THREADS - len(taken)]:
                self.under_way[kind].add(pk)
                self.queues[kind].put(pk)

    def keep_sending(self, kind: str) -> None:
        while True:
            pk = self.queues[kind].get()
            try:
                deliver(pk)
            except Exception:
                logger.exception("The outcome of delivery %s could not be stored.", pk)
            finally:
                release_connection()
                self.under_way[kind].remove(pk)
                self.look_again.set()


def start_outbox() -> None:
    Outbox().start()
