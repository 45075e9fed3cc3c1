from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection


def release_connection() -> None:
    """Hand this thread's connection back to the pool. Called before every wait, as threads outnumber connections."""
    if not connection.in_atomic_block:
        connection.close()


def lock_key(key: UUID) -> None:
    """Until the transaction ends, for what has no row to lock. SQLite has only one writer at a time anyway."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [key.int % 2**63])


@contextmanager
def unprepared() -> Iterator[None]:
    """Postgres comes to plan a prepared statement without its values, and then cannot use a partial index."""
    if connection.vendor != "postgresql":
        yield
        return
    connection.ensure_connection()
    driver = connection.connection
    threshold, driver.prepare_threshold = driver.prepare_threshold, None
    try:
        yield
    finally:
        driver.prepare_threshold = threshold
