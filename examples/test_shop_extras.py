# ruff: noqa: ANN001, ANN003, ANN201
import json

import pytest

from support_bot.plugins import Delivery, Order
from support_bot.testing import Chat, import_shop, installed


def order(number, status, **more):
    line = {"name": "Kettle", "quantity": 1}
    return dict(number=number, customer="ada", status=status, currency="USD", total="40", lines=[line], **more)


@pytest.fixture
def chat(transactional_db):
    orders = [order("1001", "delivered", delivered_at="2020-03-01T12:00:00Z"), order("1002", "paid")]
    import_shop({"customers": [{"id": "ada"}, {"id": "bo"}], "orders": orders})
    with installed("shop_extras"):
        yield Chat("ada")


def test_the_warranty_runs_for_two_years_from_delivery(chat):
    chat.model.will_call("get_warranty", order_number="1001")
    chat.say("Is my kettle still covered?")
    assert chat.model.results == [{"until": "2022-03-01", "covered": False}]


def test_another_customer_learns_nothing_of_the_order(chat):
    stranger = Chat("bo")
    stranger.model.will_call("get_warranty", order_number="1001")
    stranger.say("Is order 1001 covered?")
    assert "no order 1001" in stranger.model.results[0]


def test_a_gift_note_reaches_the_warehouse_only_once_confirmed(chat, settings):
    settings.SUPPORT_WEBHOOK_URL = "https://warehouse.example/hook"
    chat.model.will_call("add_gift_note", order_number="1002", message="Enjoy!", design="birthday")

    proposal = chat.say("Please add a birthday card.")[0]
    assert {"label": "Card design", "value": "Birthday"} in proposal.card["facts"]
    assert not Delivery.objects.exists()

    assert chat.confirm().outcome == "A gift note goes with order 1002."
    sent = json.loads(Delivery.objects.get(event="add_gift_note").body)
    assert sent["data"]["change"]["details"] == {"message": "Enjoy!", "design": "birthday", "hide_prices": True}


def test_a_gift_note_is_refused_if_the_order_ships_before_it_is_confirmed(chat):
    chat.model.will_call("add_gift_note", order_number="1002", message="Enjoy!")
    chat.say("Please add a note.")
    Order.objects.filter(number="1002").update(status="shipped")
    assert chat.confirm().outcome == "Nothing was changed. A gift note can only be added before shipping."
