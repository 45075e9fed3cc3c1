"""The reply so far. It is worth nothing a second later, so it lives in the cache, and may be lost at any time."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django.core.cache import BaseCache, caches
from redis import RedisError

SECONDS_KEPT = 200


class Draft(NamedTuple):
    text: str = ""
    activity: str = ""  # What a tool is doing, in the customer's language.


@cache
def shared_cache() -> BaseCache:
    """Django's `cache` is one for each thread, and each would open a connection of its own as a reply begins."""
    return caches.create_connection("default")


def key_of(run_id: int, attempt: int) -> str:
    """With the attempt in it, nothing that a worker writes after losing its lease is ever read."""
    return f"draft:{run_id}:{attempt}"


def save_draft(run_id: int, attempt: int, draft: Draft) -> bool:
    try:
        shared_cache().set(key_of(run_id, attempt), tuple(draft), SECONDS_KEPT)
    except RedisError:
        return False
    return True


def read_draft(run_id: int, attempt: int) -> Draft:
    try:
        return Draft(*shared_cache().get(key_of(run_id, attempt), ()))
    except RedisError:
        return Draft()


def is_first_sight(run_id: int, attempt: int) -> bool:
    """True for one poll alone: the first to carry this reply's words, which must not be held."""
    try:
        return shared_cache().add(f"{key_of(run_id, attempt)}:seen", True, SECONDS_KEPT)
    except RedisError:
        return True


def note_message(conversation_id: UUID, seq: int) -> None:
    """Tell the worker that the customer has written again, without its having to ask the database."""
    with suppress(RedisError):
        shared_cache().set(f"written:{conversation_id}", seq, SECONDS_KEPT)


def has_message_after(conversation_id: UUID, seq: int) -> bool:
    try:
        return shared_cache().get(f"written:{conversation_id}", 0) > seq
    except RedisError:
        return False
