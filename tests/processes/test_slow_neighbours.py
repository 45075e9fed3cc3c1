"""A receiver that hangs and an import that lasts, beside a customer who is chatting."""

import base64
import socket

import psycopg
import pytest

from orders.store.importer import IMPORT_LOCK
from tests.samples import order, small_shop
from tests.services import wait_for
from tests.stack import RemoteChat, Stack

ORDERS = 12


@pytest.fixture(scope="module")
def stack():
    with (
        socket.create_server(("127.0.0.1", 0)) as never_answers,
        Stack(
            SUPPORT_WEBHOOK_URL=f"http://127.0.0.1:{never_answers.getsockname()[1]}",
            SUPPORT_WEBHOOK_SECRET="whsec_" + base64.b64encode(b"s" * 24).decode(),
            SUPPORT_SHOP_API_KEY="key",
            SUPPORT_WORKER_THREADS="2",
            SUPPORT_OUTBOX_THREADS="3",
            SUPPORT_STAFF_EMAILS="desk@shop.example",
        ) as running,
    ):
        shop = small_shop()
        running.load(shop | {"orders": shop["orders"] + [order(f"W{n}") for n in range(ORDERS)]})
        running.start_worker()
        running.start_web()
        yield running


def propose(chat, number):
    return chat.call("POST", "/actions", {"tool": "cancel_order", "input": {"order_number": number}})["id"]


def test_hanging_webhooks_hold_up_neither_replies_nor_mail(stack):
    chat = RemoteChat(stack, "lin")
    for n in range(ORDERS):
        stack.call("POST", f"/api/v1/actions/{propose(chat, f'W{n}')}/confirm", headers=chat.headers)
    wait_for(lambda: stack.sql("SELECT count(*) FROM orders_delivery WHERE attempts > 0") >= [(3,)])

    chat.send("Where is A2024?")
    assert "**A2024** has shipped" in chat.settle()[-1]
    chat.call("POST", "/handoff")
    wait_for(lambda: stack.sql("SELECT status FROM orders_delivery WHERE kind = 'waiting'") == [("delivered",)])
    assert stack.sql("SELECT count(*) FROM orders_delivery WHERE attempts = 0") != [(0,)]


def test_during_an_import_a_sync_is_told_to_come_back_and_the_sweeper_goes_on(stack):
    action = propose(RemoteChat(stack, "lin"), "A2025")
    with psycopg.connect(stack.urls["DATABASE_URL"]) as importing:
        importing.execute("SELECT pg_advisory_xact_lock(%s)", [IMPORT_LOCK])
        importing.execute("SELECT 1 FROM orders_customer FOR NO KEY UPDATE")

        assert stack.call("POST", "/api/v1/shop/sync", {"orders": []}, {"Authorization": "Bearer key"})[0] == 429
        stack.sql("UPDATE support_bot_proposal SET expires_at = now() WHERE id = %s", [action])
        wait_for(lambda: stack.sql("SELECT status FROM support_bot_proposal WHERE id = %s", [action]) == [("expired",)])
    assert stack.call("POST", "/api/v1/shop/sync", {"orders": []}, {"Authorization": "Bearer key"})[0] == 200
