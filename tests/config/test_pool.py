"""When a connection from the pool is tested before it is used."""

import psycopg
import pytest
from django.db import connection
from psycopg_pool import ConnectionPool

from config.pooled_postgres import base
from orders.models import Order

pytestmark = [
    pytest.mark.skipif(connection.vendor != "postgresql", reason="Only Postgres has a server."),
    pytest.mark.django_db(transaction=True),
]


def use_every_connection():
    for _ in range(connection.pool.max_size + 1):
        Order.objects.exists()
        connection.close()


@pytest.mark.parametrize(("seconds", "is_tested"), [(600, False), (0, True)])
def test_only_one_that_has_lain_idle_is_tested(monkeypatch, seconds, is_tested):
    monkeypatch.setattr(base, "TRUSTED_SECONDS", seconds)
    use_every_connection()
    tested = []
    monkeypatch.setattr(ConnectionPool, "check_connection", staticmethod(tested.append))
    Order.objects.exists()
    assert bool(tested) == is_tested


def test_one_that_the_server_has_just_ended_is_not_used(monkeypatch):
    monkeypatch.setattr(base, "TRUSTED_SECONDS", 600)
    use_every_connection()
    with psycopg.connect(**connection.pool.kwargs) as other:
        other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
    assert not Order.objects.exists()
