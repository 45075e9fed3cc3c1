"""The reply so far. It is worth nothing a second later, so it lives in the cache, and may be lost at any time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.utils import timezone
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.text import storable
from support_bot.chat.runs import Lease, LeaseLost, has_message_after
from support_bot.lib.broker import wake
from support_bot.lib.workload import workload
from support_bot.models import WEB, Author, Run

SECONDS_BETWEEN_WRITES = 0.2
SECONDS_KEPT = 200
# Until some words show, each of so many pieces is tried at once. A reply that is held for longer is in no hurry.
FIRST_PIECES = 20


class Streamed(NamedTuple):
    text: str = ""
    activity: str = ""  # What a tool is doing, in the customer's language.


def key_of(run_id: int, attempt: int) -> str:
    """With the attempt in it, nothing that a worker writes after losing its lease is ever read."""
    return f"streaming:{run_id}:{attempt}"


def save_streamed(run_id: int, attempt: int, streamed: Streamed) -> bool:
    try:
        shared_cache().set(key_of(run_id, attempt), tuple(streamed), SECONDS_KEPT)
    except RedisError:
        return False
    return True


def read_streamed(run_id: int, attempt: int) -> Streamed:
    try:
        return Streamed(*shared_cache().get(key_of(run_id, attempt), ()))
    except RedisError:
        return Streamed()


def is_first_sight(run_id: int, attempt: int) -> bool:
    """True for one poll alone: the first to carry this reply's words, which must not be held."""
    try:
        return shared_cache().add(f"{key_of(run_id, attempt)}:seen", True, SECONDS_KEPT)
    except RedisError:
        return True


def first_words_ms(run: Run) -> int:
    """Call it as words are shown. The first call's time is the one that is kept."""
    if run.first_words_ms is None:
        run.first_words_ms = max(0, round((timezone.now() - run.created_at).total_seconds() * 1000))
    return run.first_words_ms


class StreamWriter:
    """Shows a reply while it is written: the first words at once, then a few times a second."""

    def __init__(self, lease: Lease) -> None:
        self.lease, self.shown, self.cache_is_up = lease, Streamed(), True
        self.pieces: list[str] = []
        self.next_write = 0.0
        self.read_seq: int | None = None
        self.is_held_back = False
        self.showable: Callable[[str], str] = str

    @property
    def is_on_screen(self) -> bool:
        """Whether the customer may be reading this reply. Only the chat page shows one before it is whole."""
        conversation = self.lease.run.conversation
        is_followed = conversation.channel == WEB and not conversation.keeps_from_the_page(Author.ASSISTANT)
        return bool(self.shown.text) and self.cache_is_up and is_followed

    @contextmanager
    def streaming(
        self, *, unless_written_after: int | None, showable: Callable[[str], str] = str
    ) -> Iterator[Callable[[str], None]]:
        """One model call. It starts with no text, and leaves none behind if it fails.

        A reply that a message overtakes before its first word is not shown, so that it can still be written again.
        `showable` gives the beginning of a text that need not wait to be checked.
        """
        self.clear_text()
        self.read_seq, self.is_held_back, self.showable = unless_written_after, False, showable
        try:
            yield self.add
        except Exception:
            self.clear_text()
            raise

    def add(self, piece: str) -> None:
        if self.lease.is_lost:
            raise LeaseLost  # Hangs up on the model, whose reply nobody will read.
        self.pieces.append(piece)
        if self.is_held_back or time.monotonic() < self.next_write or not piece.strip():
            return
        are_first_words = not self.shown.text
        text = self.showable(storable("".join(self.pieces)))
        is_longer = len(text.rstrip()) > len(self.shown.text.rstrip())
        if not is_longer:
            if len(self.pieces) > FIRST_PIECES:
                self.next_write = time.monotonic() + SECONDS_BETWEEN_WRITES
            return
        if are_first_words and self.is_overtaken():
            self.is_held_back = True
            return
        self.show(Streamed(text))
        if are_first_words:
            first_words_ms(self.lease.run)
            wake(self.lease.run.conversation_id)
        self.give_way()

    def give_way(self) -> None:
        """Under overload, a customer who has seen nothing comes first. The model's words wait in the socket."""
        if self.is_on_screen:
            workload.give_way()
        self.next_write = time.monotonic() + SECONDS_BETWEEN_WRITES

    def is_overtaken(self) -> bool:
        if self.read_seq is None or not self.cache_is_up:
            return False
        return has_message_after(self.lease.run.conversation_id, self.read_seq)

    def show_activity(self, activity: str) -> None:
        text = "" if self.is_held_back else storable("".join(self.pieces)).strip()
        self.show(Streamed(text, activity))

    def clear_text(self) -> None:
        self.pieces, self.next_write = [], 0.0
        self.show(self.shown._replace(text=""))

    def show(self, streamed: Streamed) -> None:
        # After one failure the reply goes on unseen, as a Redis that hangs would slow every write.
        if streamed != self.shown and self.cache_is_up:
            self.cache_is_up = save_streamed(self.lease.run.pk, self.lease.run.attempt, streamed)
        self.shown = streamed
