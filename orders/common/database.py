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
