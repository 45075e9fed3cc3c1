"""Whatever it has remembered, the compiler writes what Django's own would."""

import random

from django.db import connections
from django.db.backends.postgresql.compiler import SQLCompiler as Djangos
from django.db.models import Count, F, Subquery
from django.utils import timezone

from config.pooled_postgres.base import DatabaseWrapper
from config.pooled_postgres.compiler import REMEMBERED, SQLCompiler
from orders.models import Line, Order

STEPS = [
    lambda orders: orders.filter(customer="c1"),
    lambda orders: orders.filter(customer__name="Emma"),
    lambda orders: orders.exclude(lines__sku="A"),
    lambda orders: orders.filter(pk__in=Subquery(Line.objects.values("order"))),
    lambda orders: orders.order_by("number"),
    lambda orders: orders.order_by("-number", "pk"),
    lambda orders: orders.order_by("customer"),
    lambda orders: orders.order_by("customer__name"),
    lambda orders: orders.order_by(F("placed_at").desc(nulls_last=True)),
    lambda orders: orders.order_by(F("placed_at").asc()),
    lambda orders: orders.order_by(),
    lambda orders: orders.reverse(),
    lambda orders: orders.defer("note"),
    lambda orders: orders.only("note", "customer"),
    lambda orders: orders.select_related("customer"),
    lambda orders: orders.annotate(count=Count("lines")),
    lambda orders: orders.extra(select={"one": "1"}),
    lambda orders: orders.distinct(),
]
ENDINGS = [
    lambda orders: orders,
    lambda orders: orders[:3],
    lambda orders: orders.values("number"),
    lambda orders: orders.order_by().union(orders.order_by()).order_by("pk"),
    lambda orders: Line.objects.filter(order__in=orders),
]


def as_each_writes(query, **options):
    postgres = DatabaseWrapper(connections.settings["default"] | {"OPTIONS": {}}, alias="default")
    return [compiler(query.clone(), postgres, "default").as_sql(**options) for compiler in (SQLCompiler, Djangos)]


def test_any_query_is_written_as_django_writes_it():
    dice = random.Random(1)
    for _ in range(400):
        orders = Order.objects.all()
        for step in dice.choices(STEPS, k=dice.randrange(4)):
            orders = step(orders)
        query = dice.choice(ENDINGS)(orders).query
        ours, theirs = as_each_writes(query, with_col_aliases=dice.random() < 0.2)
        assert ours == theirs
    assert {Order, Line} <= {key[0] for key in REMEMBERED}


def test_an_order_by_day_follows_a_change_of_time_zone():
    for zone in ("Asia/Shanghai", "America/Denver"):
        with timezone.override(zone):
            ours, theirs = as_each_writes(Order.objects.order_by("placed_at__date").query)
        assert ours == theirs
