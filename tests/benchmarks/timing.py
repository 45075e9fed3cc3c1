"""Times jobs inside this process, on a private Postgres and Redis, at the usual size and at ten times it."""

import os
import statistics
import time
from contextlib import contextmanager

import django

from tests.benchmarks.table import row
from tests.stack import Stack

TRIES = 5


@contextmanager
def django_on_a_stack(**settings):
    """Whatever imports a model must be imported inside this."""
    with Stack(DJANGO_SETTINGS_MODULE="config.settings", ALLOWED_HOSTS="testserver,127.0.0.1", **settings) as stack:
        os.environ.clear()
        os.environ.update(stack.environment, SUPPORT_LOG_LEVEL="ERROR")
        django.setup()
        yield stack


def insert(model, source, **columns):
    """Makes a row of each that the SQL `source` gives. `columns` are SQL too, and the rest take their defaults."""
    from django.db import connection

    rest = [field for field in model._meta.concrete_fields if not field.auto_created and field.column not in columns]
    names = ", ".join(f'"{name}"' for name in [*columns, *(field.column for field in rest)])
    values = ", ".join([*columns.values(), *["%s"] * len(rest)])
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in rest]
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # Checking foreign keys would take most of the time.
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM {source}", defaults)
        cursor.execute("RESET session_replication_role")


def fetches(client, *paths, **options):
    def fetch(path):
        response = client.get(path, **options)
        assert response.status_code == 200, (path, response.status_code)
        return response.getvalue()

    return [lambda path=path: fetch(path) for path in paths]


def median_ms(call):
    """After one call that fills the caches. A slow job gets fewer tries."""
    call()
    times = []
    while len(times) < TRIES and sum(times) < 1000:
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def slowest(calls):
    ms = max(map(median_ms, calls))
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def compare(stack, jobs, grow, usual):
    """A job is a way in, its name and its calls. `grow(first, last)` stores that range of the data."""
    grow(1, usual)
    stack.sql("VACUUM ANALYZE")
    at_the_usual_size = [slowest(calls) for _way_in, _job, calls in jobs]
    grow(usual + 1, 10 * usual)
    stack.sql("VACUUM ANALYZE")
    stack.sql("CHECKPOINT")
    for (way_in, job, calls), result in zip(jobs, at_the_usual_size, strict=True):
        row(way_in, job, result, slowest(calls))
