"""Keeping a lease for as long as its holder lives. So it can be short, and a dead holder's soon runs out."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error

from orders.common.database import release_connection

logger = logging.getLogger(__name__)


@contextmanager
def renewing(what: str, renew: Callable[[], object], *, lasts: float) -> Iterator[None]:
    """From a thread of its own, as the working thread may wait on a silent server. `lasts` is in seconds."""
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
