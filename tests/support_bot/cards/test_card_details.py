import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.models import Order, Shipment
from orders.store.importer import import_shop
from support_bot.cards.parts import order_card
from support_bot.models import Turn
from tests.helpers import Staff
from tests.samples import order


def facts_of(card):
    return {fact["label"]: fact for fact in card["facts"]}


@pytest.mark.parametrize(
    ("carrier", "page"),
    [
        ("UPS Ground", "https://www.ups.com/track?tracknum=1%26a%3D%23%2F"),
        ("顺丰速运", "https://www.kuaidi100.com/chaxun?com=shunfeng&nu=1%26a%3D%23%2F"),
        ("https://other.example", ""),
    ],
)
def test_a_known_carrier_has_a_page_with_the_number_escaped(carrier, page):
    assert Shipment(carrier=carrier, tracking_number="1&a=#/").tracking_page == page


def test_a_change_of_payment_method_is_a_move_and_only_a_cancellation_a_refund(chat):
    chat.change("change_order_payment", order_number="A2025", payment_method="card")
    proposal, moved = map(facts_of, chat.cards[:2])
    assert list(proposal) == ["Amount to move", "Old payment method", "New payment method"]
    assert "Refund recorded" not in moved
    assert moved["Moved to another payment method"]["value"] == moved["Total"]["value"]

    chat.change("cancel_order", order_number="A2025")
    proposal, cancelled = chat.cards[-3:-1]
    assert proposal["items"] == cancelled["items"] != []
    assert facts_of(proposal)["Shipping"] == facts_of(cancelled)["Shipping"]
    assert facts_of(cancelled)["Refund recorded"]["value"] == moved["Total"]["value"]


@pytest.mark.parametrize(("placed", "at"), [("T09:00:00+08:00", "2026-03-02T01:00:00+00:00"), ("T00:00:00+08:00", "")])
def test_a_date_has_an_instant_unless_it_came_without_a_time(shop, placed, at):
    import_shop({"orders": [order("X", placed_at=f"2026-03-02{placed}")]})
    assert facts_of(order_card(Order.objects.get(number="X")))["Ordered on"]["at"] == at


def test_more_orders_keep_the_filter_and_are_the_callers_own(chat, model):
    import_shop({"orders": [*(order(f"U{n}", "unpaid") for n in range(11)), order("THEIRS", "unpaid", "omar")]})
    model.will_call("list_orders", show=True, status=["unpaid"], query="Flask")
    chat.say("My unpaid flasks?")
    (first,) = chat.cards
    second = chat.client.get(f"/api/v1/order-list?{first['more']['query']}").json()
    numbers = [each["number"] for each in first["orders"] + second["orders"]]
    assert sorted(numbers) == sorted(
        Order.objects.filter(customer="lin", status="unpaid").values_list("number", flat=True)
    )
    assert "more" not in second
    assert chat.client.get("/api/v1/order-list?page=0").status_code == 400


def test_rating_again_keeps_the_comment_unless_another_is_given(chat):
    chat.say("Hello")
    for body, kept in (({"comment": "Slow"}, "Slow"), ({}, "Slow"), ({"comment": ""}, "")):
        chat.post("ratings", {"seq": 2, "rating": "down"} | body)
        assert Turn.objects.get(seq=2).comment == kept


def test_a_conversation_is_unread_until_staffs_answer_is_seen(chat):
    def has_unread():
        return chat.client.get("/api/v1/conversations").json()["results"][0]["has_unread"]

    chat.post("handoff")
    assert not has_unread()
    Staff("ann").act(chat, "reply", text="Hello")
    assert has_unread()
    chat.post("seen", {"seq": chat.poll()["cursor"]})
    assert not has_unread()


def test_an_orders_card_reads_each_of_its_parts_once(shop):
    shown = Order.objects.get(number="A2023")
    with CaptureQueriesContext(connection) as queries:
        order_card(shown)
    tables = [re.search(r'FROM "(\w+)"', query["sql"])[1] for query in queries]
    assert "orders_return" in tables
    assert sorted(tables) == sorted(set(tables))
