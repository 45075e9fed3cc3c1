"""What must not read more rows as a shop grows, judged by Postgres's own counts and plans."""

import pytest

from tests.benchmarks.fill import fill
from tests.stack import Stack

ROWS_SCANNED = """
from django.db import connection, transaction
from orders.accounts import customers_at
from support_bot.ops.sweeper import sweep

with transaction.atomic(), connection.cursor() as cursor:
    for _ in range(20):
        {work}
    cursor.execute("SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = '{table}'")
    print(cursor.fetchone()[0])
"""
PLAN_OF_A_SEARCH = """
from django.db import connection
from support_bot.desk.search import find_conversations
from support_bot.models import Conversation

connection.cursor().execute("SET work_mem = '64kB'")  # Too little for the matches, as in a far larger shop.
print(find_conversations(Conversation.objects.all(), "where").explain())
"""


@pytest.fixture(scope="module")
def shell():
    with Stack() as stack:
        fill(stack, 20_000)
        yield lambda code: stack.manage("shell", "--no-imports", "-c", code).strip()


def test_sweeps_scan_no_conversations(shell):
    assert shell(ROWS_SCANNED.format(work="sweep()", table="support_bot_conversation")) == "0"


def test_finding_who_wrote_a_mail_scans_no_customers(shell):
    assert shell(ROWS_SCANNED.format(work="assert customers_at('7@Example.com')", table="orders_customer")) == "0"


def test_a_search_for_a_common_word_reads_only_each_conversations_own_turns(shell):
    assert "Seq Scan on support_bot_turn" not in shell(PLAN_OF_A_SEARCH)
