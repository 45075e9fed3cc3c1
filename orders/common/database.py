"""What a thread may hold in the database: a connection, a lock and a lease."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import Error, connection

logger = logging.getLogger(__name__)


def release_connection() -> None:
    """Hand this thread's connection back to the pool. Called before every wait, as threads outnumber connections."""
    if not connection.in_atomic_block:
        connection.close()


def lock_key(key: UUID) -> None:
    """Until the transaction ends, for what has no row to lock. SQLite has only one writer at a time anyway."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [key.int % 2**63])


@contextmanager
def renewing(what: str, renew: Callable[[], object], *, lasts: float) -> Iterator[None]:
    """Keep a lease of `lasts` seconds while its holder lives. So it can be short, and a dead holder's soon runs out.

    It is renewed from a thread of its own, as the working thread may be waiting on a silent server.
    """
    ended = threading.Event()

    def keep_renewing() -> None:
        while not ended.wait(lasts / 3):
            try:
                renew()
            except Error as error:
                logger.warning("Could not renew the lease of %s: %s", what, error)
            finally:
                release_connection()

    thread = threading.Thread(target=keep_renewing, name=f"lease of {what}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        release_connection()  # A renewal under way may be waiting for this very one.
        thread.join()  # A late renewal would overwrite what the holder writes next.
