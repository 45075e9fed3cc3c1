"""Shows a reply while it streams: the first words at once, then a few times a second."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.utils import timezone

from orders.common.text import storable
from support_bot.chat import streaming as drafts
from support_bot.chat.runs import Lease, LeaseLost
from support_bot.lib.wakeups import wake
from support_bot.llm.protocol import ModelError
from support_bot.models import WEB, Run

SECONDS_BETWEEN_WRITES = 0.2


def first_words_ms(run: Run) -> int:
    """Call it as words are shown. The first call's time is the one that is kept."""
    if run.first_words_ms is None:
        run.first_words_ms = max(0, round((timezone.now() - run.created_at).total_seconds() * 1000))
    return run.first_words_ms


class DraftWriter:
    def __init__(self, lease: Lease) -> None:
        self.lease, self.shown, self.cache_is_up = lease, drafts.Draft(), True
        self.pieces: list[str] = []
        self.next_write = 0.0
        self.read_seq: int | None = None
        self.is_held_back = False

    @property
    def is_on_screen(self) -> bool:
        """Whether the customer may be reading this reply. Only the chat page shows one before it is whole."""
        return bool(self.shown.text) and self.cache_is_up and self.lease.run.conversation.channel == WEB

    @contextmanager
    def streaming(self, *, unless_written_after: int | None) -> Iterator[Callable[[str], None]]:
        """One model call. It starts with no text, and leaves none behind if it fails.

        A reply that a message overtakes before its first word is not shown, so that it can still be written again.
        """
        self.clear_text()
        self.read_seq, self.is_held_back = unless_written_after, False
        try:
            yield self.add
        except ModelError:
            self.clear_text()
            raise

    def add(self, piece: str) -> None:
        if self.lease.is_lost:
            raise LeaseLost  # Hangs up on the model, whose reply nobody will read.
        self.pieces.append(piece)
        if self.is_held_back or time.monotonic() < self.next_write or not piece.strip():
            return
        are_first_words = not self.shown.text
        if are_first_words and self.is_overtaken():
            self.is_held_back = True
            return
        self.show(drafts.Draft(storable("".join(self.pieces))))
        self.next_write = time.monotonic() + SECONDS_BETWEEN_WRITES
        if are_first_words:
            first_words_ms(self.lease.run)
            wake(self.lease.run.conversation_id)

    def is_overtaken(self) -> bool:
        if self.read_seq is None or not self.cache_is_up:
            return False
        return drafts.has_message_after(self.lease.run.conversation_id, self.read_seq)

    def show_activity(self, activity: str) -> None:
        text = "" if self.is_held_back else storable("".join(self.pieces)).strip()
        self.show(drafts.Draft(text, activity))

    def clear_text(self) -> None:
        self.pieces, self.next_write = [], 0.0
        self.show(self.shown._replace(text=""))

    def show(self, draft: drafts.Draft) -> None:
        # After one failure the reply goes on without a draft, as a Redis that hangs would slow every write.
        if draft != self.shown and self.cache_is_up:
            self.cache_is_up = drafts.save_draft(self.lease.run.pk, self.lease.run.attempt, draft)
        self.shown = draft
