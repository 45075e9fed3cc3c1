from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model
from django.db.models.expressions import DatabaseDefault

Row = TypeVar("Row", bound=Model)


def release_connection() -> None:
    """Hand this thread's connection back to the pool. Called before every wait, as threads outnumber connections."""
    if not connection.in_atomic_block:
        connection.close()


def connections_in_use() -> int:
    """As waiting threads hold none, this is how many of the process's threads are at work. 0 on SQLite."""
    return len(getattr(connection, "borrowers", ()))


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


def update(model: Any, *, where: dict[str, Any], **values: Any) -> int:
    """`model.objects.filter(**where).update(**values)`, in a third of the time where the values are plain ones."""
    if any(hasattr(value, "resolve_expression") for value in values.values()):
        return model.objects.filter(**where).update(**values)
    assignments = ", ".join(f"{name} = %s" for name in values)
    conditions = " AND ".join(f"{name} IS NULL" if value is None else f"{name} = %s" for name, value in where.items())
    pairs = [*values.items(), *((name, value) for name, value in where.items() if value is not None)]
    database = connections[DEFAULT_DB_ALIAS]
    params = [model._meta.get_field(name).get_db_prep_save(value, database) for name, value in pairs]
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {model._meta.db_table} SET {assignments} WHERE {conditions}", params)
        return cursor.rowcount


def insert(row: Row) -> Row:
    """`row.save()` for a new row, without its signals. Of what the database fills in, only the key is read back."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    values = {
        field.column: field.get_db_prep_save(value, database)
        for field in meta.concrete_fields
        if field is not meta.auto_field and not isinstance(value := field.pre_save(row, True), DatabaseDefault)
    }
    with database.cursor() as cursor:
        cursor.execute(insert_into(meta.db_table, *values), list(values.values()))
        (row.pk,) = cursor.fetchone()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def select(model: Any, where: str, *params: Any) -> list[Any]:
    """Rows of one table. For the few queries of every reply, which the ORM takes longer to build than to run."""
    return fetch(model, f"SELECT {columns_of(model)} FROM {model._meta.db_table} WHERE {where}", *params)


def fetch(model: Any, statement: str, *params: Any) -> list[Any]:
    """The rows of any statement that gives `columns_of(model)`."""
    database = connections[DEFAULT_DB_ALIAS]
    params = tuple(value.hex if isinstance(value, UUID) else value for value in params)
    with database.cursor() as cursor:
        cursor.execute(statement, params)
        rows = [list(row) for row in cursor.fetchall()]
    for position, column, convert in converters(model):
        for row in rows:
            row[position] = convert(row[position], column, database)
    return [model.from_db(DEFAULT_DB_ALIAS, None, row) for row in rows]


def prefetch(row: Any, *relations: str) -> None:
    """`prefetch_related_objects` for one row that is only read from then on, by `.all()`."""
    found = {}
    for name in relations:
        key = row._meta.get_field(name).field
        found[name] = select(key.model, f"{key.column} = %s ORDER BY id", row.pk)
    row._prefetched_objects_cache = found


@cache
def insert_into(table: str, *columns: str) -> str:
    names, marks = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {table} ({names}) VALUES ({marks}) RETURNING id"


@cache
def columns_of(model: Any) -> str:
    return ", ".join(connection.ops.quote_name(field.column) for field in model._meta.concrete_fields)


@cache
def converters(model: Any) -> list[tuple[int, Any, Any]]:
    """What the ORM would apply to each column: JSON decoding, and on SQLite also times and UUIDs."""
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [
        (position, column, convert)
        for position, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
