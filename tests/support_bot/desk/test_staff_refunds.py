"""What a refund by staff means for the changes, the limit and the figures that follow it."""

import pytest
from django.utils import timezone

from orders import shops as connectors
from orders.models import Order, Return, ShopWrite
from orders.store.importer import import_shop
from support_bot.desk.figures import add_up
from tests.helpers import deliver_all
from tests.orders.admin.forms import edit
from tests.samples import order
from tests.shops.writable import WritableShop
from tests.support_bot.desk.test_order_actions import Desk, desk, refund, refunded  # noqa: F401
from tests.support_bot.desk.views.test_shop_writes import act

TWO_FLASKS = {
    "total": "410.00",
    "lines": [{"sku": "white", "name": "Flask", "quantity": 2, "unit_price": "199.00"}],
    "payments": [{"kind": "payment", "amount": "410.00", "method": "wallet"}],
}
ORDERS = [order("PAID", **TWO_FLASKS), order("HERE", "delivered", **TWO_FLASKS)]


@pytest.fixture
def local(shop):
    import_shop({"orders": ORDERS})


@pytest.fixture
def live(shop, monkeypatch):
    live = WritableShop(ORDERS)
    monkeypatch.setattr(connectors, "CONNECTORS", {live.name: live})
    live.sync()
    return live


@pytest.fixture(params=["inbox", "ledger form", "gateway", "to pay by hand", "paid by hand"])
def pay_back(request, desk, boss):
    """Each way in which staff refund an amount that is for no goods in particular."""
    way = request.param
    if way in ("inbox", "ledger form"):
        request.getfixturevalue("local")
    else:
        request.getfixturevalue("live").can_refund = way == "gateway"

    def pay(number, amount):
        if way == "ledger form":
            entry = {"payments-TOTAL_FORMS": 2, "payments-1-kind": "refund", "payments-1-amount": amount}
            assert edit(boss.client, Order.objects.get(number=number), entry).status_code == 302
        else:
            desk.make(**refund(number, amount))
            deliver_all()
        if way == "paid by hand":
            act(boss, "done")

    return pay


def ask_to_return(chat, number="HERE"):
    chat.change("request_return", order_number=number, skus=["white"])
    deliver_all()
    return f"/admin/orders/return/{Return.objects.latest('pk').pk}/change/"


def remove_one(chat):
    chat.decide(chat.propose("remove_order_items", order_number="PAID", skus=["white"]))
    deliver_all()


def test_goods_that_may_have_been_refunded_are_not_removed_for_a_second_refund(pay_back, desk, chat):
    pay_back("PAID", 199)
    assert "already refunded" in chat.propose("remove_order_items", order_number="PAID", skus=["white"]).text
    assert "already been refunded" in desk.terms("remove_order_items", order_number="PAID", skus=["white"]).text


def test_after_goodwill_a_supervisor_is_shown_it_and_can_remove_items(pay_back, chat, boss):
    pay_back("PAID", 20)
    supervisor, removal = Desk(boss, chat), {"order_number": "PAID", "skus": ["white"]}
    assert "20.00 has been refunded already" in supervisor.terms("remove_order_items", **removal).text
    supervisor.make("remove_order_items", **removal)
    deliver_all()
    assert Order.objects.get(number="PAID").lines.get().quantity == 1


def test_a_return_after_a_refund_needs_an_amount_or_is_settled_by_it(pay_back, chat, boss):
    pay_back("HERE", 199)
    first = ask_to_return(chat)
    assert "already refunded" in boss.client.post(first, {"decision": "accept"}).text
    assert boss.client.post(first, {"decision": "settled"}).status_code == 302
    assert boss.client.post(ask_to_return(chat), {"decision": "accept"}).status_code == 302


def test_a_small_refund_is_not_taken_for_tax_on_an_earlier_one(local, desk, chat, boss):
    boss.client.post(ask_to_return(chat), {"decision": "accept"})
    Desk(boss, chat).make(**refund("HERE", 20))
    assert "already refunded" in boss.client.post(ask_to_return(chat), {"decision": "accept"}).text


def test_cancelling_after_a_refund_gives_back_only_the_rest(pay_back, chat, boss):
    pay_back("PAID", 199)
    assert "CN¥211.00" in Desk(boss, chat).terms("cancel_order", order_number="PAID").json()["rows"][0][1]


def test_the_limit_counts_a_refund_however_it_was_made(pay_back, desk):
    pay_back("PAID", 150)
    assert desk.terms(**refund("PAID", 50)).status_code == 200
    assert "would come to CN¥201.00" in desk.terms(**refund("PAID", 51)).json()["detail"]


def test_no_refund_overtakes_a_change_that_will_refund(live, chat, boss):
    live.changes = frozenset({"refund"})
    chat.decide(chat.propose("cancel_order", order_number="PAID"))
    assert "Deal with that first" in Desk(boss, chat).terms(**refund("PAID", 410)).text
    act(boss, "decline", reason="It has left")
    assert Desk(boss, chat).terms(**refund("PAID", 410)).status_code == 200


def test_an_agent_cannot_repeat_a_refund_that_awaits_approval(live, desk, chat, boss):
    card = desk.make(**refund("PAID", 199), apply_now=False)
    remove_one(chat)
    assert ShopWrite.objects.last().status == "to_approve"
    assert "awaits approval" in desk.terms(**refund("PAID", 199)).text
    assert chat.decide(card)["status"] == "refused"
    act(boss, "approve")
    desk.make(**refund("PAID", 5))
    assert refunded() == [199, 5]


@pytest.mark.parametrize("whose", ["customer", "agent"])
def test_only_a_supervisor_refunds_after_one_was_declined(live, desk, chat, boss, whose):
    if whose == "customer":
        remove_one(chat)
    else:
        live.can_refund = False
        desk.make(**refund("PAID", 199))
        deliver_all()
        live.can_refund = True
    act(boss, "decline", reason="Not owed")
    assert "was declined" in desk.terms(**refund("PAID", 199)).text
    Desk(boss, chat).make(**refund("PAID", 199))
    assert refunded() == [199]


def test_a_refund_that_lapsed_because_the_order_changed_can_be_made_again(live, desk):
    desk.make(**refund("PAID", 199))
    live.refund("PAID", 1)
    assert (refunded(), ShopWrite.objects.get().status) == ([1], "refused")
    assert desk.terms(**refund("PAID", 199)).status_code == 200


@pytest.mark.parametrize(
    ("payments", "amount"),
    [([("payment", "211.00"), ("refund", "150.00")], "CN¥61.00"), ([("payment", "100.00")], "CN¥88.00")],
)
def test_the_returns_list_shows_the_amount_of_the_returns_own_page(chat, boss, payments, amount):
    entries = [{"kind": kind, "amount": paid, "method": "wallet"} for kind, paid in payments]
    import_shop({"orders": [order("R1", "delivered", payments=entries)]})
    assert dict(boss.client.get(ask_to_return(chat, "R1")).context["rows"])["Refund"].startswith(amount)
    assert f'<td class="field-amount">{amount}<' in boss.client.get("/admin/orders/return/").text


@pytest.mark.parametrize("apply_now", [True, False])
def test_a_conversation_in_which_an_agent_acted_is_not_the_assistants_success(desk, chat, boss, apply_now):
    card = desk.make(**refund("A2023", 5), apply_now=apply_now)
    chat.decide(card)
    figures = add_up(timezone.localdate())
    assert figures["review"]["outcomes"] == {"staff": 1}


def test_an_agents_limit_is_in_the_currency_of_most_orders(local, desk, settings):
    import_shop({"orders": [order("DINARS", **TWO_FLASKS, currency="KWD")]})
    assert "Ask a supervisor" in desk.terms("refund", order_number="DINARS", amount="10", reason="Dented").text
    desk.make(**refund("PAID", "10"))

    settings.SUPPORT_LIMIT_RATES = {"KWD": 0.04}
    assert "limit is KWD8.000" in desk.terms("refund", order_number="DINARS", amount="9", reason="Dented").text
    desk.make(**refund("DINARS", "8"))
    assert refunded() == [10, 8]
