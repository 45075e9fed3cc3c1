import math
import select
import time
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base, operations
from psycopg_pool import ConnectionPool

from support_bot.lib.workload import workload

TRUSTED_SECONDS = 1
HANDED_BACK: WeakKeyDictionary[psycopg.Connection, float] = WeakKeyDictionary()


def is_known_to_work(connection: psycopg.Connection) -> bool:
    """It was in use a moment ago, and the server has not hung up since. Under load that spares most tests."""
    if time.monotonic() > HANDED_BACK.get(connection, -math.inf) + TRUSTED_SECONDS:
        return False
    news = select.poll()
    news.register(connection, select.POLLIN)
    return not news.poll(0)


class DatabaseOperations(operations.DatabaseOperations):
    compiler_module = "config.pooled_postgres.compiler"


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    pool: ConnectionPool | None

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        connection = self.working_connection(conn_params)
        workload.add(1)
        return connection

    def _close(self) -> None:
        if self.connection is not None:
            workload.add(-1)
            HANDED_BACK[self.connection] = time.monotonic()
        super()._close()  # type: ignore[misc]

    def working_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        """A restart kills all of a pool's connections, so one that is found dead has the others tested too.

        CONN_HEALTH_CHECKS finds them one by one and sleeps ever longer in between, until the request times out.
        """
        connection = super().get_new_connection(conn_params)
        if not self.pool or is_known_to_work(connection):
            return connection
        try:
            self.pool.check_connection(connection)
        except psycopg.Error:
            self.pool.putconn(connection)
            self.pool.check()
            return super().get_new_connection(conn_params)
        return connection
