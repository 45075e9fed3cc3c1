"""A frozen worker must not keep the locks of a transaction that it has open, so Postgres is told to end it."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from psycopg.pq import TransactionStatus


def limit_idle_transactions() -> None:
    """It holds for the connections that are taken from here on."""
    connection_created.connect(watch)


def watch(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if begin_with_limit not in connection.execute_wrappers:  # The signal comes with every loan from the pool.
        connection.execute_wrappers.append(begin_with_limit)


def begin_with_limit(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    """In each transaction, as PgBouncer refuses a start-up parameter and hands a session's setting on to others."""
    database = context["connection"]
    driver = database.connection
    if not driver.autocommit and driver.info.transaction_status == TransactionStatus.IDLE:
        milliseconds = round(settings.SUPPORT_LEASE_SECONDS * 1000)
        with database.wrap_database_errors:
            driver.execute(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}")
    return execute(sql, params, many, context)
