"""`serve` and `worker` behind a PgBouncer in transaction mode that is otherwise as it comes."""

import shutil
import signal
import socket

import psycopg
import pytest

from tests.samples import small_shop
from tests.services import free_port, wait_for
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step

CONFIGURATION = """
[databases]
postgres = host=127.0.0.1 port={postgres_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
; Each transaction gets another session, as under load.
server_round_robin = 1
"""


@pytest.fixture(scope="module")
def stack():
    model, port = StandIn(), free_port()
    with Stack(ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=model.url, SUPPORT_LEASE_SECONDS="3") as running:
        (running.folder / "pgbouncer.ini").write_text(
            CONFIGURATION.format(port=port, postgres_port=running.postgres_port)
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        running.spawn("pgbouncer", [program, "pgbouncer.ini"], **running.as_postgres)
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
        running.model = model
        running.environment["DATABASE_URL"] = f"postgres://postgres@127.0.0.1:{port}/postgres"
        running.load(small_shop())
        running.start_web()
        yield running


def test_customers_are_answered(stack):
    worker = stack.start_worker()
    for _ in range(3):
        stack.model.will(Step(calls=[("search_products", {"query": "kettle"})]), Step("Here it is."))
        chat = RemoteChat(stack, "lin")
        chat.send("Do you sell kettles?")
        assert chat.settle(30) == ["Here it is."]
    stack.stop(worker)
    assert not any("Traceback" in (stack.folder / f"{name}.log").read_text() for name in ("web", "worker"))


def test_any_command_can_repeat_a_query_and_read_it_in_pieces(stack):
    script = """
from django.db import connection, transaction
from orders.models import Order
for _ in range(10):
    assert len(list(Order.objects.iterator(1))) == Order.objects.count() > 1
with transaction.atomic(), connection.cursor() as cursor:
    orders = Order.objects.iterator(1)
    next(orders)
    cursor.execute("SELECT (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors)")
    print(*cursor.fetchone())
"""
    assert stack.manage("shell", "--verbosity=0", "-c", script) == "0 0\n"


def test_a_frozen_worker_loses_its_transaction_and_no_other_client_gets_its_limit(stack):
    with psycopg.connect(stack.urls["DATABASE_URL"]) as blocker:
        # This stops the worker in the middle of a transaction, where it can be frozen.
        blocker.execute("LOCK support_bot_modelmessage IN EXCLUSIVE MODE")
        worker = stack.start_worker()
        RemoteChat(stack, "lin").send("Hello")
        waiting = "SELECT pid FROM pg_locks WHERE NOT granted AND relation = 'support_bot_modelmessage'::regclass"
        [(session,)] = wait_for(lambda: stack.sql(waiting), seconds=40)
        worker.send_signal(signal.SIGSTOP)
    state = "SELECT state FROM pg_stat_activity WHERE pid = %s"
    wait_for(lambda: stack.sql(state, [session]) == [("idle in transaction",)])
    wait_for(lambda: not stack.sql(state, [session]))
    with psycopg.connect(stack.environment["DATABASE_URL"], autocommit=True, prepare_threshold=None) as other:
        assert {other.execute("SHOW idle_in_transaction_session_timeout").fetchone() for _ in range(8)} == {("0",)}
