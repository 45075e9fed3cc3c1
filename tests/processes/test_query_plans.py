"""The sweeper runs every two seconds, so its queries must use their partial indexes."""

from tests.benchmarks.fill import fill
from tests.stack import Stack

SWEEPS = """
from django.db import connection, transaction
from support_bot.ops.sweeper import sweep

with transaction.atomic(), connection.cursor() as cursor:
    for _ in range(20):
        sweep()
    cursor.execute("SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'support_bot_conversation'")
    print(cursor.fetchone()[0])
"""


def test_sweeps_scan_no_conversations():
    with Stack() as stack:
        fill(stack, 20_000)
        rows_scanned = stack.manage("shell", "--no-imports", "-c", SWEEPS).strip()
    assert rows_scanned == "0"
