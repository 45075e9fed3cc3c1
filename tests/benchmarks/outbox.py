"""What sending one entry of the outbox costs, behind a backlog of 10,000 and of ten times that."""

import os
import subprocess
import tempfile
import time
from datetime import timedelta
from unittest import mock

from tests.benchmarks.commands import USUAL
from tests.benchmarks.table import row
from tests.services import Services
from tests.stack import MANAGE

SENT, SENT_PER_TICK = 300, 50
# The fields of a backlog's nth entry, with `days` until it is due.
BACKLOGS = {
    "all due": lambda n: {"subject": str(n)},
    "all due, about one order": lambda n: {"subject": "one"},
    "not yet due": lambda n: {"subject": str(n), "days": 1},
    "blocked by ones that were given up": lambda n: {
        "subject": str(n // 10),
        "status": "pending" if n % 10 else "failed",
    },
}


def fill(size, fields_of):
    """As many again have been sent, and the last few are free to go whatever the backlog is."""
    from django.db import connection
    from django.utils import timezone

    from orders.common.bulk import batched, update_statistics
    from orders.models import Delivery

    def entry(days=-1, **fields):
        return Delivery(kind="bench", due_at=timezone.now() + timedelta(days=days), **fields)

    connection.cursor().execute(f"{'DELETE FROM' if connection.vendor == 'sqlite' else 'TRUNCATE'} orders_delivery")
    for overrides in ({"status": "delivered"}, {}):
        for numbers in batched(range(size), 5000):
            Delivery.objects.bulk_create(entry(**fields_of(n) | overrides) for n in numbers)
    Delivery.objects.bulk_create(entry(subject=f"free {n}") for n in range(SENT))
    update_statistics(Delivery)


def drain():
    """Seconds for the first look at the backlog, and for each entry after it. The threads' work is done in turn."""
    from orders.outbox import Kind, register, threads

    sent, works, senders = [], [], threads.Senders()
    register(Kind("bench", "Bench", sent.append, [1], in_order=True))
    with mock.patch.object(threads, "start_thread", lambda name, work: works.append(work)):
        started = time.perf_counter()
        senders.send_due()
        looked = time.perf_counter()
        while len(sent) < SENT:
            works.pop(0)()
            if len(sent) % SENT_PER_TICK == 0:
                senders.send_due()
    return looked - started, (time.perf_counter() - looked) / SENT


def measure():
    from django.db import connection

    for backlog, fields_of in BACKLOGS.items():
        results = []
        for size in (USUAL, 10 * USUAL):
            fill(size, fields_of)
            first_look, each = drain()
            results.append(f"{1000 * each:.1f} ms, after a first look of {1000 * first_look:,.0f} ms")
        row("Outbox", f"Sending an entry on {connection.display_name}, with {USUAL:,} {backlog}", *results)


def main():
    commands = [["migrate"], ["shell", "-c", f"from {__spec__.name} import measure; measure()"]]
    with tempfile.TemporaryDirectory() as folder, Services() as services:
        for urls in (services.urls, {"DATABASE_URL": "", "REDIS_URL": ""}):
            environment = os.environ | {"SUPPORT_DATA_DIR": folder} | urls
            for command in commands:
                subprocess.run([*MANAGE, *command, "-v0"], env=environment, check=True)


if __name__ == "__main__":
    main()
