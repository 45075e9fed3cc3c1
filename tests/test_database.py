from django.apps import apps
from django.db import connection

from orders.database import connections_in_use, insert, prefetch, release_connection, select
from orders.models import Order
from support_bot.models import ModelCall, ModelMessage, Run, ToolCall, Turn


def fields_of(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_select_reads_every_table_as_the_orm_does(chat):
    chat.say("Where is A2024?")
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    for model in [*apps.get_app_config("orders").get_models(), *apps.get_app_config("support_bot").get_models()]:
        found = {row.pk: fields_of(row) for row in select(model, "1 = 1")}
        assert found == {row.pk: fields_of(row) for row in model.objects.all()}


def test_insert_stores_what_the_orm_reads_back(chat):
    chat.say("Where is A2024?")
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    for model in (Turn, Run, ModelMessage, ModelCall, ToolCall):
        originals = [fields_of(row) | {"id": None} for row in model.objects.all()]
        assert originals
        model.objects.all().delete()
        for fields in originals:
            row = insert(model(**fields))
            assert fields_of(model.objects.get(pk=row.pk)) == fields | {"id": row.pk}


def test_prefetched_rows_need_no_further_query(shop, django_assert_num_queries):
    order = Order.objects.get(number="A2024")
    expected = list(order.lines.all()), list(order.shipments.all())
    prefetch(order, "lines", "shipments")
    with django_assert_num_queries(0):
        assert (list(order.lines.all()), list(order.shipments.all())) == expected


def test_a_thread_counts_as_at_work_until_it_releases_its_connection(shop):
    pooled = connection.vendor == "postgresql"
    assert Order.objects.exists()
    assert connections_in_use() == int(pooled)
    release_connection()
    assert connections_in_use() == 0
