"""Where a report, a return, an exchange and a replacement meet."""

import pytest

from orders.changes import changes_allowed
from orders.changes.ledger import Ledger
from orders.models import Order, Return, Variant
from orders.store.importer import import_shop
from tests.helpers import Staff, exported
from tests.orders.changes.test_problems import TWO, ago, decide, propose, refunded, report, sell
from tests.standin import Step
from tests.support_bot.desk.test_order_actions import desk  # noqa: F401

TO_GREEN = {"swaps": [{"sku": "white", "new_sku": "green"}]}
SENDING_BACK = [("request_return", {"skus": ["white"]}), ("request_exchange", TO_GREEN)]


@pytest.fixture(autouse=True)
def limits(settings):
    settings.SUPPORT_GOODWILL_UP_TO = settings.SUPPORT_APPROVE_RETURNS_UP_TO = 250


def ask(chat, change, number="P1", **arguments):
    chat.decide(chat.propose(change, order_number=number, **arguments))
    return Return.objects.filter(order__number=number).last()


def page_of(staff, entry):
    return staff.client.get(f"/admin/orders/return/{entry.pk}/change/").text


def test_the_customers_words_are_not_shown_as_the_shops(chat):
    sell()
    report(chat, reason="Dented")
    assert [fact["label"] for fact in chat.cards[-1]["facts"] if fact["value"] == "Dented"] == ["Reason"]


@pytest.mark.parametrize(("change", "arguments"), SENDING_BACK)
def test_a_free_replacement_comes_back_only_if_staff_say_so(chat, boss, change, arguments):
    sell()
    report(chat, remedy="replacement")
    Order.objects.filter(number="P1-R1").update(status="delivered")
    entry = ask(chat, change, "P1-R1", **arguments)
    assert entry.status == "requested"
    assert "bought in order P1" in page_of(boss, entry)


def test_an_order_that_cost_nothing_has_no_invoice(chat):
    sell()
    report(chat, remedy="replacement")
    offered = [[each.name for each in changes_allowed(Order.objects.get(number=n))] for n in ("P1", "P1-R1")]
    assert ["request_invoice" in names for names in offered] == [True, False]


def test_staff_decide_on_cancelling_an_order_that_was_replaced_and_then_reopened(chat):
    sell()
    report(chat, remedy="replacement")
    Order.objects.filter(number="P1").update(status="paid")
    assert chat.decide(chat.propose("cancel_order", order_number="P1"))["status"] == "with_staff"
    assert refunded() == 0


def test_asking_again_does_not_overrule_staff(chat, boss):
    sell(delivered_at=ago(5), **TWO)
    decide(boss, report(chat, skus=["white", "white"]), "reject")
    again = report(chat, skus=["white"])
    assert (again.status, refunded()) == ("requested", 0)
    assert "turned down" in page_of(boss, again)
    assert ask(chat, "request_return", skus=["white"]).status == "requested"


@pytest.mark.parametrize(
    ("change", "arguments", "is_for_staff"),
    [
        ("report_problem", {"problem": "damaged", "remedy": "refund", "skus": ["white"]}, False),
        ("report_problem", {"problem": "damaged", "remedy": "refund"}, True),
        ("request_return", {"skus": ["white"]}, False),
        ("request_return", {"skus": ["white", "white"]}, True),
    ],
)
def test_the_model_is_told_when_confirming_only_asks_staff(chat, model, change, arguments, is_for_staff):
    sell(delivered_at=ago(5), **TWO)
    model.will(Step(calls=[(change, {"order_number": "P1"} | arguments)]))
    chat.say("Something is wrong")
    assert ("only sends staff a request" in model.results[0]["content"]) == is_for_staff


def test_a_sold_out_replacement_is_refused_with_what_is_possible(chat):
    sell()
    Variant.objects.filter(sku="white").update(available=False)
    assert "refund" in propose(chat, remedy="replacement").text


@pytest.mark.parametrize("new_sku", ["green", "small"])
def test_an_exchange_that_has_sold_out_is_refunded_instead(chat, boss, new_sku):
    sell(delivered_at=ago(5), **TWO)
    entry = ask(chat, "request_exchange", swaps=[{"sku": "white", "new_sku": new_sku}], payment_method="card")
    assert "refund_instead" not in page_of(boss, entry)
    Variant.objects.filter(sku=new_sku).update(available=False)
    assert "out of stock" in decide(boss, entry, "received").text
    assert 'name="refund_instead"' in page_of(boss, entry)

    decide(boss, entry, "received", refund_instead="1")
    order = Order.objects.get(number="P1")
    assert list(order.payments.filter(kind="refund").values_list("amount", "method")) == [(199, "wallet")]
    assert not order.replacements()
    assert "refund instead" in chat.said("system")[-1]
    ledger = Ledger(order)
    assert (ledger.unexplained_refund(), ledger.outstanding()) == (0, 0)
    assert propose(chat, skus=["white", "white"]).status_code == 400

    before = exported("P1")
    import_shop({"orders": [before]})
    assert exported("P1") == before


def test_a_report_whose_replacement_has_sold_out_is_refunded_instead(chat, boss, settings):
    sell(**TWO)
    entry = report(chat, remedy="replacement")
    Variant.objects.filter(sku="white").update(available=False)
    settings.SUPPORT_AGENT_REFUND_LIMIT = 300
    assert "your limit is" in decide(Staff("al"), entry, refund_instead="1").text
    decide(boss, entry, refund_instead="1")
    assert (refunded(), Return.objects.get().remedy) == (398, "refund")
    assert Ledger(Order.objects.get(number="P1")).unexplained_refund() == 0


def test_only_a_supervisor_sends_a_unit_of_unknown_worth(desk, boss, chat):
    sell(lines=[{"sku": "old", "name": "Telescope", "quantity": 1}])
    answer = desk.terms("send_replacement", order_number="P1", problem="damaged")
    assert (answer.status_code, "Ask a supervisor" in answer.text) == (409, True)
    decide(boss, report(chat, remedy="replacement"))
    assert Order.objects.filter(replaces="P1").exists()
