"""A text that the worker writes while a member of staff waits. It is soon worth nothing, so it lives in the cache."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal
from uuid import UUID, uuid4

from orders.common.cache import shared_cache
from support_bot.lib.broker import enqueue
from support_bot.lib.logs import logging_about
from support_bot.models import Conversation

SECONDS_ALLOWED = 90
SECONDS_KEPT = 2 * SECONDS_ALLOWED


@dataclass(frozen=True)
class Errand:
    conversation_id: UUID
    staff_id: int
    arguments: dict[str, str] = field(default_factory=dict)
    deadline: float = field(default_factory=lambda: time.time() + SECONDS_ALLOWED)
    status: Literal["waiting", "answered", "failed"] = "waiting"
    text: str = ""

    @property
    def is_late(self) -> bool:
        return time.time() > self.deadline


def send_off(task: str, errand: Errand) -> UUID:
    key = uuid4()
    save(key, errand)
    enqueue(task, str(key))
    return key


def find(key: UUID, *, staff_id: int) -> Errand | None:
    """Only whoever asked may read it."""
    errand = load(key)
    return errand if errand and errand.staff_id == staff_id else None


def carry_out(key: UUID, write: Callable[[Conversation, Errand], str | None]) -> None:
    """`write` gives `None` if every model fails."""
    errand = load(key)
    if not errand or errand.status != "waiting":
        return
    text = None
    try:
        conversation = Conversation.objects.select_related("customer").get(pk=errand.conversation_id)
        with logging_about(conversation=conversation.pk):
            text = write(conversation, errand)
    finally:
        save(key, replace(errand, status="failed" if text is None else "answered", text=text or ""))


def save(key: UUID, errand: Errand) -> None:
    shared_cache().set(f"errand:{key}", errand, SECONDS_KEPT)


def load(key: UUID) -> Errand | None:
    return shared_cache().get(f"errand:{key}")
