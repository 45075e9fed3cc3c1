from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Model, prefetch_related_objects


def update(model: type[Model], *, where: dict[str, object], **values: object) -> int:
    return model._default_manager.filter(**where).update(**values)


def insert(row: Model) -> Model:
    row.save(force_insert=True)
    return row


def select(model: type[Model], where: str, *params: object) -> list[Model]:
    return fetch(model, f"SELECT * FROM {model._meta.db_table} WHERE {where}", *params)


def fetch(model: type[Model], statement: str, *params: object) -> list[Model]:
    return list(model._default_manager.raw(statement, [p.hex if isinstance(p, UUID) else p for p in params]))


def prefetch(row: Model, *relations: str) -> None:
    prefetch_related_objects([row], *relations)


def insert_into(table: str, *columns: str) -> str:
    names, marks = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {table} ({names}) VALUES ({marks}) RETURNING id"


def columns_of(model: type[Model]) -> str:
    return ", ".join(connection.ops.quote_name(str(field.column)) for field in model._meta.concrete_fields)


def converters(model: Any) -> list[tuple[int, object, object]]:
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [
        (position, column, convert)
        for position, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]


def connections_in_use() -> int:
    stats = pool.get_stats() if (pool := getattr(connection, "pool", None)) else {}
    return stats.get("pool_size", 0) - stats.get("pool_available", 0)
