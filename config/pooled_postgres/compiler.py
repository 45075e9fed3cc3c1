"""Django's compiler, which remembers what it makes of the plain rows of one table.

A reply reads some twenty of those, and would spend a tenth of its CPU on naming their columns and order anew.
"""

from collections.abc import Callable, Hashable
from typing import Any

from django.db.backends.postgresql.compiler import (  # type: ignore[import-untyped]
    SQLAggregateCompiler,
    SQLDeleteCompiler,
    SQLInsertCompiler,
    SQLUpdateCompiler,
)
from django.db.backends.postgresql.compiler import SQLCompiler as DjangosCompiler

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]

REMEMBERED: dict[Hashable, Any] = {}


class SQLCompiler(DjangosCompiler):
    def get_select(self, with_col_aliases: bool = False) -> Any:
        select = super().get_select
        return self.remembered(("columns", with_col_aliases), lambda: select(with_col_aliases))

    def get_order_by(self) -> Any:
        query = self.query
        key = ("order", query.order_by, query.default_ordering, query.standard_ordering)
        # What `placed_at__date` means depends on the time zone.
        is_by_columns = all(isinstance(each, str) and "__" not in each for each in query.order_by)
        return self.remembered(key, super().get_order_by) if is_by_columns else super().get_order_by()

    def remembered(self, part: Hashable, work_out: Callable[[], Any]) -> Any:
        if not self.reads_plain_rows():
            return work_out()
        deferred, is_left_out = self.query.deferred_loading
        key = (self.query.model, frozenset(deferred), is_left_out, part)
        if key in REMEMBERED:
            return REMEMBERED[key]
        result = work_out()
        if self.reads_plain_rows():  # Working it out may have joined another table.
            REMEMBERED[key] = result
        return result

    def reads_plain_rows(self) -> bool:
        query = self.query
        return bool(
            query.model
            and query.default_cols
            and [alias for alias, uses in query.alias_refcount.items() if uses] == [query.model._meta.db_table]
            and not (query.select_related or query.annotations or query.extra or query.extra_order_by)
            and not (query.combinator or query.group_by or query.distinct)
        )
