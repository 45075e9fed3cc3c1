"""SQLite with a pool, as Postgres has. A new connection reads the whole schema, and a test hands back dozens."""

from collections import defaultdict
from weakref import WeakSet

from django.db.backends.sqlite3 import base

idle = defaultdict(list)  # For each file.


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params):
        self.pool_of_file, self.cursors = idle[conn_params["database"]], WeakSet()
        try:
            return self.pool_of_file.pop()
        except IndexError:
            return super().get_new_connection(conn_params | {"cached_statements": 2000})

    def create_cursor(self, name=None):
        cursor = super().create_cursor(name)
        self.cursors.add(cursor)
        return cursor

    def _close(self):
        if self.in_atomic_block or self.connection.in_transaction:
            super()._close()
            return
        for cursor in self.cursors:  # One that is half read would keep the next thread in the past.
            cursor.close()
        self.pool_of_file.append(self.connection)
