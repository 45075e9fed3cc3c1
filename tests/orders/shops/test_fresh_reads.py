import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.utils import timezone

from orders.common.cache import shared_cache
from orders.models import Order, ShopConnection
from orders.shops import fresh
from orders.shops.base import ShopUnavailable
from orders.shops.sync import sync
from support_bot.chat.fresh_orders import SEARCHES
from tests.helpers import Chat
from tests.shops.memory import live, shop_order  # noqa: F401


@pytest.fixture
def site(shop, request):
    site = request.getfixturevalue("live")
    site.put("5001")
    sync(site)
    site.calls.clear()
    return site


def age():
    Order.objects.exclude(shop_id=None).update(read_at=timezone.now() - timedelta(hours=2, minutes=1))


def test_only_an_old_copy_is_read_again(site, model):
    site.edit("5001", total="18.00")
    for total in ("20.00", "18.00"):
        model.will_call("get_order", order_number="5001")
        (chat := Chat("2")).say("Show my order.")
        assert [fact["value"] for fact in chat.cards[0]["facts"] if fact.get("is_total")] == [f"${total}"]
        age()


def test_a_tools_thread_opens_no_connection_of_its_own_to_the_cache(site, model, monkeypatch):
    opened, create = [], caches.create_connection
    shared_cache()
    monkeypatch.setattr(caches, "create_connection", lambda alias: opened.append(alias) or create(alias))
    age()
    model.will_call("get_order", order_number="5001")
    Chat("2").say("Show my order.")
    assert (len(site.calls), opened) == (1, [])


def test_an_order_placed_a_moment_ago_is_found(site, model):
    site.put("5002")
    model.will_call("get_order", order_number="5002")
    (chat := Chat("2")).say("Show my new order.")
    assert chat.cards[0]["order_number"] == "#5002"
    site.put("5003")
    assert "#5003" in Chat("2").client.get("/api/v1/order-list").text


def test_searches_are_limited_and_never_show_another_buyers_order(site):
    site.read_newest_orders = lambda customer: site.called("newest") or [shop_order("5002", {"id": "7"})]
    chat = Chat("2")
    for _ in range(SEARCHES + 2):
        assert "5002" not in chat.client.get("/api/v1/order-list").text
    assert len(site.calls) == SEARCHES


def test_a_button_proposes_on_what_the_shop_has_now(site):
    site.edit("5001", status="shipped")
    age()
    assert Chat("2").propose("cancel_order", order_number="5001", reason="x").status_code == 400


def test_so_does_a_tool(site, model):
    site.edit("5001", status="shipped")
    age()
    model.will_call("cancel_order", order_number="5001", reason="x")
    (chat := Chat("2")).say("Cancel it.")
    assert ("order", "5001") in site.calls and not chat.actions


def test_when_the_shop_is_down_the_answer_says_how_old_it_is(site):
    def fail(call):
        raise ShopUnavailable("HTTP 502")

    site.before_call, chat = fail, Chat("2")
    age()
    assert "2 hours ago" in chat.say("What is the status of order 5001?").replace("\xa0", " ")
    assert "2\xa0hours ago" in chat.cards[-1]["hint"]


def test_customers_leave_a_slow_shop_alone_while_syncs_go_on_and_its_late_answer_is_kept(site, monkeypatch):
    monkeypatch.setattr(fresh, "SECONDS_TO_ANSWER", 0.2)
    monkeypatch.setattr(fresh, "READERS", ThreadPoolExecutor(1))
    ended, chat = threading.Event(), Chat("2")
    site.read_newest_orders = lambda customer: site.called("newest") or (ended.wait(10) and [shop_order("5002")])
    hints = [chat.client.get("/api/v1/order-list").json()["hint"] for _ in range(2)]
    assert all("could not confirm" in hint for hint in hints) and len(site.calls) == 1
    assert not ShopConnection.objects.get().paused_until
    ended.set()
    fresh.READERS.shutdown()
    assert Order.objects.filter(shop_id="5002").exists()


def test_an_order_with_a_link_to_pay_is_read_however_new_its_copy(site, model):
    Order.objects.filter(shop_id="5001").update(status="unpaid", pay_url="https://shop.example.com/pay")
    model.will_call("get_order", order_number="5001")
    (chat := Chat("2")).say("I have just paid.")
    assert chat.cards[0]["status"]["code"] == "paid"
