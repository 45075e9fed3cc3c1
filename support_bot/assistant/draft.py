import time

from django.utils import timezone

from orders.database import connections_in_use, release_connection
from orders.text import storable
from support_bot.chat.runs import HELD, Lease
from support_bot.lib.wakeups import wake
from support_bot.models import Run

SECONDS_BETWEEN_WRITES = SECONDS_OF_REST = 0.25
BUSY = 10
GLANCES, SECONDS_BETWEEN_GLANCES = 40, 0.05


def first_words_ms(run: Run) -> int:
    """Call it as words are shown. The first call's time is the one that is kept."""
    if run.first_words_ms is None:
        run.first_words_ms = max(0, round((timezone.now() - run.created_at).total_seconds() * 1000))
    return run.first_words_ms


class Draft:
    """Shows a reply while it streams: the first words at once, then a few times a second."""

    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.pieces: list[str] = []
        self.next_write = self.next_rest = 0.0
        self.glances_left = GLANCES

    def add(self, piece: str) -> None:
        self.pieces.append(piece)
        if self.next_write and len(HELD) > BUSY and time.monotonic() > self.next_rest:
            self.rest()
        if time.monotonic() < self.next_write or not piece.strip():
            return
        self.lease.write(
            draft=storable("".join(self.pieces)), activity="", first_words_ms=first_words_ms(self.lease.run)
        )
        if not self.next_write:
            wake(self.lease.run.conversation_id)
        release_connection()
        # A busy worker writes less often, to leave time for replies that have no words yet.
        self.next_write = time.monotonic() + min(max(SECONDS_BETWEEN_WRITES, 0.04 * len(HELD)), 2)

    def rest(self) -> None:
        """Waking for every word costs a busy worker more than reading them in bursts."""
        time.sleep(SECONDS_OF_REST)
        # While other threads compete for the core, a reply that already shows can wait, though not for ever.
        while self.glances_left and connections_in_use() > 1:
            self.glances_left -= 1
            time.sleep(SECONDS_BETWEEN_GLANCES)
        self.next_rest = time.monotonic() + SECONDS_OF_REST / 10
