"""A return is not closed on money that never moved, and a slip of the finger is not paid out."""

import pytest

from orders.models import Order, Return
from orders.store.importer import import_shop
from tests.orders.admin.forms import edit
from tests.samples import order
from tests.support_bot.desk.test_order_actions import Desk, refund

MUG_AND_DESK = {
    "total": "766.00",
    "lines": [
        {"sku": "mug", "name": "Mug", "quantity": 1, "unit_price": "54.00"},
        {"sku": "desk", "name": "Desk", "quantity": 1, "unit_price": "700.00"},
    ],
    "payments": [{"kind": "payment", "amount": "766.00", "method": "wallet"}],
}
DOUBT = "CN¥540.00 is far more than the CN¥54.00"


@pytest.fixture
def mug(chat):
    import_shop({"orders": [order("M1", "delivered", **MUG_AND_DESK)]})
    chat.change("request_return", order_number="M1", skus=["mug"])
    return Return.objects.get()


def decide(boss, decision, **fields):
    return boss.client.post(page_of(Return.objects.get()), {"decision": decision} | fields)


def page_of(request):
    return f"/admin/orders/return/{request.pk}/change/"


def refunds_of(order):
    return [entry.amount for entry in order.payments.filter(kind="refund")]


def test_a_return_is_not_settled_with_no_refund_on_record(mug, boss):
    assert 'value="settled"' not in boss.client.get(page_of(mug)).text
    assert "No refund or payment on record" in decide(boss, "settled", reason="Paid in cash").text
    assert Return.objects.get().status == "requested"


def test_a_smaller_refund_settles_it_only_with_a_note_and_the_customer_sees_the_amount(mug, boss, chat):
    mug.order.payments.create(kind="refund", amount=5, method="wallet")
    assert 'value="settled"' in boss.client.get(page_of(mug)).text
    assert "Only CN¥5.00 of the CN¥54.00" in decide(boss, "settled").text
    assert decide(boss, "settled", reason="As we agreed").status_code == 302
    assert "Earlier refund" in str(chat.cards[-1]) and "CN¥5.00" in str(chat.cards[-1])
    assert "Nothing to pay" not in str(chat.turns[-1])


def test_a_dearer_exchange_is_settled_only_by_a_payment(chat, boss):
    chat.change("request_exchange", order_number="A2023", swaps=[{"sku": "white", "new_sku": "green"}])
    assert "No refund or payment on record" in decide(boss, "settled").text
    Order.objects.get(number="A2023").payments.create(kind="payment", amount=40, method="wallet")
    assert decide(boss, "settled").status_code == 302


def test_a_refund_far_above_the_items_is_paid_only_once_that_very_amount_is_ticked(mug, boss):
    assert DOUBT in decide(boss, "accept", refund="540", reason="Sorry").text
    assert "far more" in decide(boss, "accept", refund="640", reason="Sorry", checked="CN¥540.00").text
    assert not refunds_of(mug.order)
    decide(boss, "accept", refund="540", reason="Sorry", checked="CN¥540.00")
    assert refunds_of(mug.order) == [540]


def test_shipping_and_some_goodwill_are_not_asked_about(mug, boss):
    decide(boss, "accept", refund="80", reason="Sorry")
    assert refunds_of(mug.order) == [80]


def test_the_ledger_asks_too(mug, boss):
    entry = {"payments-TOTAL_FORMS": 2, "payments-1-kind": "refund", "payments-1-amount": "540"}
    assert DOUBT in edit(boss.client, mug.order, entry).text and not refunds_of(mug.order)
    edit(boss.client, mug.order, entry | {"checked": "CN¥540.00"})
    assert refunds_of(mug.order) == [540]


def test_the_inbox_warns_in_its_review(mug, boss, chat):
    assert DOUBT in Desk(boss, chat).terms(**refund("M1", 540)).json()["warning"]
    assert not Desk(boss, chat).terms(**refund("M1", 54)).json()["warning"]
