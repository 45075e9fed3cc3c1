import pytest

from orders.gifts import goodwill_used
from orders.models import Gift, HistoryEntry, Order, Variant
from tests.helpers import Staff
from tests.orders.changes.test_problems import TWO, ago, decide, parcel, propose, refunded, report, sell
from tests.support_bot.desk.test_order_actions import Desk, desk  # noqa: F401

ONE_FLASK = {"order_number": "P1", "problem": "damaged", "skus": ["white"]}


def test_it_is_made_once_with_no_goodwill_and_after_the_time_for_faults(chat, desk):
    sell(placed_at=ago(900), delivered_at=ago(890), **TWO)
    agreed = desk.agree("send_replacement", **ONE_FLASK)
    assert desk.post("make", agreed).json() == desk.post("make", agreed).json()
    made = Order.objects.get(replaces="P1")
    assert (made.total, made.status, made.lines.get().quantity, refunded()) == (0, "paid", 1, 0)
    assert "Your replacement for order P1 is order P1-R1." in "".join(chat.said("system"))
    assert (Gift.objects.get().amount, goodwill_used(made.customer_id)) == (199, 0)
    events = HistoryEntry.objects.filter(actor="staff:al").values_list("change", flat=True)
    assert set(events) == {"send_replacement", "replacement"}


def test_staff_need_not_wait_until_a_parcel_counts_as_lost(desk):
    sell(status="shipped", shipments=[parcel(1)])
    assert desk.make("send_replacement", order_number="P1", problem="not_received")["status"] == "done"


def test_the_customer_can_be_asked_to_confirm_it_but_cannot_ask_for_it(chat, desk):
    sell(**TWO)
    assert chat.propose("send_replacement", **ONE_FLASK).status_code == 400
    assert desk.make("send_replacement", apply_now=False, **ONE_FLASK)["status"] == "pending"
    assert not Order.objects.filter(replaces="P1")


def test_its_unit_cannot_be_made_good_again(chat, desk):
    sell()
    desk.make("send_replacement", **ONE_FLASK)
    assert propose(chat, skus=["white"]).status_code == 400
    assert chat.propose("request_return", order_number="P1", skus=["white"]).status_code == 400
    assert desk.terms("send_replacement", **ONE_FLASK).status_code == 409


def test_goods_count_towards_an_agents_limit_however_they_are_sent(chat, desk):
    sell(**TWO)
    desk.make("send_replacement", **ONE_FLASK)
    assert "your limit is" in desk.terms("send_replacement", **ONE_FLASK).text
    assert "your limit is" in decide(desk.staff, report(chat, remedy="replacement", skus=["white"])).text
    assert Order.objects.filter(replaces="P1").count() == 1


def test_a_free_replacements_units_count_at_the_catalogues_price(chat, desk, settings):
    sell()
    desk.make("send_replacement", **ONE_FLASK)
    Order.objects.filter(number="P1-R1").update(status="delivered")
    settings.SUPPORT_AGENT_REFUND_LIMIT = 10
    again = ONE_FLASK | {"order_number": "P1-R1"}
    assert "your limit is" in desk.terms("send_replacement", **again).text
    assert "bought in order P1" in Desk(Staff("sue", "Supervisor"), chat).terms("send_replacement", **again).text


def test_staff_are_shown_an_earlier_refund(desk):
    sell(**TWO)
    desk.make("refund", order_number="P1", amount="1", reason="Dented")
    assert "has been refunded already" in desk.terms("send_replacement", **ONE_FLASK).text


@pytest.mark.parametrize(("status", "available"), [("paid", True), ("delivered", False)])
def test_nothing_is_sent_for_what_has_not_shipped_or_is_sold_out(desk, status, available):
    sell(status=status)
    Variant.objects.filter(sku="white").update(available=available)
    assert desk.terms("send_replacement", **ONE_FLASK).status_code == 409
