"""Django's Postgres backend, with a cheaper test of pooled connections and a count of those lent out."""

import select
from typing import Any, ClassVar
from weakref import WeakSet

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any
    # The pool's own statistics also count the connections that it is still trying to open.
    borrowers: ClassVar[WeakSet["DatabaseWrapper"]] = WeakSet()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """A reply borrows a connection some twenty times, and `CONN_HEALTH_CHECKS` would add a round trip to each.

        An idle connection has nothing to read unless the server has closed it, as it does when it restarts.
        """
        while True:
            connection = super().get_new_connection(conn_params)
            socket = select.poll()
            socket.register(connection, select.POLLIN)
            if not self.pool or not socket.poll(0):
                self.borrowers.add(self)
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _close(self) -> None:
        self.borrowers.discard(self)
        super()._close()  # type: ignore[misc]
