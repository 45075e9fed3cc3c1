"""Postgres changes a prepared statement's plan after five runs, which only a long-lived process shows."""

from tests.benchmarks.fill import fill
from tests.stack import Stack

SWEEPS = """
from django.db import connection, transaction
from support_bot.ops.processes import prepare_statements
from support_bot.ops.sweeper import sweep

prepare_statements()
with transaction.atomic(), connection.cursor() as cursor:
    for _ in range(20):
        sweep()
    cursor.execute("SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'support_bot_conversation'")
    print(cursor.fetchone()[0], connection.connection.prepare_threshold)
"""


def test_sweeps_scan_no_conversations_and_leave_their_connection_preparing():
    with Stack() as stack:
        fill(stack, 20_000)
        rows_scanned, prepare_threshold = stack.manage("shell", "--no-imports", "-c", SWEEPS).split()
    assert (rows_scanned, prepare_threshold) == ("0", "1")
