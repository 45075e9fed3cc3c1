"""Finds and inserts many rows at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import msgspec
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model, QuerySet
from django.db.models.lookups import In
from django.db.models.sql.compiler import SQLCompiler

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched`, which needs Python 3.12."""
    waiting = iter(items)
    return iter(lambda: list(islice(waiting, size)), [])


def pages(rows: QuerySet[Row], size: int) -> Iterator[list[Row]]:
    """By id. With no cursor on the server, `iterator` would fetch the whole table first."""
    rows = rows.order_by("pk")
    page = list(rows[:size])
    while page:
        yield page
        page = list(rows.filter(pk__gt=page[-1].pk)[:size])


def children(rows: QuerySet[Row], column: str, parents: Sequence[Model]) -> defaultdict[int | str, list[Row]]:
    """By the parent's id in `column`. `prefetch_related` makes a queryset for each parent, at three times the cost."""
    found = defaultdict(list)
    for row in rows.filter(**{f"{column}__in": [parent.pk for parent in parents]}):
        found[getattr(row, column)].append(row)
    return found


@Field.register_lookup
class Among(In):
    """`__in` for a long list of texts. Postgres gets it as one value, where `__in` would prepare each on its own."""

    lookup_name = "among"

    def get_prep_lookup(self) -> list[str]:
        return list(map(str, self.rhs))

    def as_postgresql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, list[object]]:
        if not self.rhs:
            raise EmptyResultSet
        column, params = self.process_lhs(compiler, connection)
        # Not a subquery: in a table that its statistics call empty, Postgres would run that again for every row.
        return f"{column} = ANY(%s)", [*params, self.rhs]


def insert(
    model: type[Model], rows: list[dict[str, object]], *, key: Sequence[str] = (), update: Sequence[str] = ()
) -> list[int | str]:
    """Rows are values by column name. One whose `key` exists updates that row instead. Returns ids, in order."""
    if not rows:
        return []
    if connection.vendor != "postgresql":
        stored = model._default_manager.bulk_create(
            [model(**row) for row in rows], update_conflicts=bool(key), unique_fields=key, update_fields=update
        )
        return [row.pk for row in stored]
    quote, on_conflict = connection.ops.quote_name, ""
    if key:
        changes = ", ".join(f"{quote(name)} = EXCLUDED.{quote(name)}" for name in update)
        on_conflict = f"ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {changes}"
    return insert_as_json(model, rows, on_conflict)


def insert_missing(model: type[Model], ids: list[str]) -> set[str]:
    """Makes a row of defaults for each of these ids that has none. Returns those that it made."""
    if connection.vendor == "postgresql":
        made = insert_as_json(model, [{"id": pk} for pk in ids], "ON CONFLICT DO NOTHING")
    else:  # SQLite has only one writer at a time.
        found = set(model._default_manager.filter(pk__in=ids).values_list("pk", flat=True))
        made = insert(model, [{"id": pk} for pk in ids if pk not in found])
    return set(map(str, made))


def insert_as_json(model: type[Model], rows: list[dict[str, object]], on_conflict: str) -> list[int | str]:
    """Postgres unpacks the JSON itself. Making a model instance of each row would take most of an import's time."""
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    defaults = {field.column: field.get_default() for field in fields}
    quote = connection.ops.quote_name
    table, columns = quote(model._meta.db_table), ", ".join(map(quote, defaults))
    unpacked = f"json_populate_recordset(json_populate_record(NULL::{table}, %s), %s)"
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {unpacked} {on_conflict} RETURNING id"
    with connection.cursor() as cursor:
        cursor.execute(sql, [msgspec.json.encode(each).decode() for each in (defaults, rows)])
        return [pk for (pk,) in cursor.fetchall()]


def prefer_indexes() -> None:
    """Until the transaction ends. Postgres would read all of a growing table again to find each batch's keys."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL random_page_cost = 0.1")


def update_statistics(*models: type[Model]) -> None:
    """After a large load, Postgres plans its queries for the tables as they were, until autovacuum comes by."""
    if connection.vendor == "postgresql":
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        connection.cursor().execute(f"ANALYZE {tables}")
