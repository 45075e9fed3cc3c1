"""When it is not clear what is owed or what has happened, nothing is sent and staff are told why."""

from decimal import Decimal

import pytest

from orders.models import Return, ShopWrite
from orders.shops.base import ShopUnavailable
from tests.helpers import Staff, deliver_all
from tests.samples import AUSTIN
from tests.support_bot.desk.views.test_shop_writes import PAGE, act, cancel, last_said, live  # noqa: F401


def latest():
    return ShopWrite.objects.last()


def ask_staff(chat, tool, **arguments):
    assert chat.decide(chat.propose(tool, order_number="L100", **arguments))["status"] == "with_staff"


def ask_to_remove_one_of_two(live, chat):
    theirs = live.orders["L100"]
    theirs["lines"][0]["quantity"] = 2
    theirs["total"] = theirs["payments"][0]["amount"] = "410.00"
    live.sync()
    ask_staff(chat, "remove_order_items", skus=["white"])


def test_terms_that_break_after_an_unanswered_try_go_to_staff(live, chat, monkeypatch):
    def ship_and_stay_silent(order, write):
        live.orders["L100"]["status"] = "shipped"
        raise ShopUnavailable("timed out")

    monkeypatch.setattr(live, "apply", ship_and_stay_silent)
    cancel(chat)
    ShopWrite.objects.update(in_flight_until=None)
    deliver_all()
    assert (latest().status, "may have gone through" in latest().reason) == ("by_hand", True)
    assert "Nothing was changed" not in last_said(chat)


def test_a_promised_refund_is_not_cut_to_what_the_shop_shows(live, chat, boss):
    ask_to_remove_one_of_two(live, chat)
    live.orders["L100"]["payments"][0]["amount"] = "12.00"
    live.sync()
    act(boss, "done")
    act(boss, "approve")
    assert (latest().status, latest().amount, live.refunds("L100")) == ("to_approve", 199, [])
    assert "promised CN¥199.00, but the shop shows only CN¥12.00" in boss.client.get(PAGE).text
    live.refund("L100", "12.00")
    live.sync()
    deliver_all()
    assert latest().status == "to_approve"


def test_staff_are_told_when_an_edit_has_lowered_the_recorded_payment(live, chat, boss):
    ask_to_remove_one_of_two(live, chat)
    live.orders["L100"]["payments"][0]["amount"] = "211.00"
    act(boss, "done"), act(boss, "approve")
    cancel(chat)
    assert "paid CN¥410.00, but the shop now shows CN¥211.00" in ShopWrite.objects.get(change="check_payment").reason


def test_a_reinstated_order_is_not_refunded(live, chat, boss):
    cancel(chat)
    live.orders["L100"]["status"] = "shipped"
    act(boss, "approve")
    assert (latest().status, live.refunds("L100")) == ("to_approve", [])
    assert "does not show this order as cancelled" in latest().reason


def test_a_cancellation_by_hand_is_done_only_once_the_shop_shows_it(live, chat, boss):
    live.changes = frozenset({"refund"})
    assert "Only staff can cancel" in chat.say("Cancel order L100")
    chat.decide(chat.actions[0])
    assert "does not show this order as cancelled" in act(boss, "done").text
    assert chat.actions[0]["status"] == "with_staff"
    live.orders["L100"]["status"] = "cancelled"
    act(boss, "done")
    assert (chat.actions[0]["status"], latest().status) == ("done", "to_approve")


def test_a_refund_paid_outside_the_shop_does_not_hide_one_made_in_it(live, chat, boss):
    ask_to_remove_one_of_two(live, chat)
    act(boss, "done"), act(boss, "done")
    cancel(chat)
    live.refund("L100", str(owed := latest().amount))
    act(boss, "approve")
    assert (latest().status, list(map(Decimal, live.refunds("L100")))) == ("to_approve", [owed])
    assert f"{owed:.2f} was refunded in the shop meanwhile" in latest().reason


@pytest.mark.parametrize(("limit", "refunds"), [(198, []), (199, ["199.00"])])
@pytest.mark.parametrize("is_tried_again", [False, True])
def test_the_limit_applies_to_a_return_that_an_agent_accepts(live, chat, settings, limit, refunds, is_tried_again):
    settings.SUPPORT_AGENT_REFUND_LIMIT, agent = limit, Staff("al")
    chat.decide(chat.propose("request_return", order_number="L200", skus=["white"]))
    deliver_all()
    agent.client.post(f"/admin/orders/return/{Return.objects.get().pk}/change/", {"decision": "accept"})
    if is_tried_again:
        ShopWrite.objects.filter(status="applying").update(status="by_hand")
        act(agent, "again")
    deliver_all()
    assert (live.refunds("L200"), Return.objects.get().status) == (refunds, "accepted" if refunds else "requested")


@pytest.mark.parametrize("in_the_shop", [False, True])
def test_cancelling_closes_the_requests_that_wait(live, chat, in_the_shop):
    ask_staff(chat, "change_order_address", address=AUSTIN)
    if in_the_shop:
        live.orders["L100"]["status"] = "cancelled"
        live.sync()
        deliver_all()
    else:
        cancel(chat)
    assert (ShopWrite.objects.first().status, chat.actions[0]["status"]) == ("refused", "refused")
    assert "Nothing was changed. Order L100 is cancelled." in chat.said("system")


def test_the_model_reads_of_a_refund_that_waits(live, chat, model):
    cancel(chat)
    model.will_call("get_order", order_number="L100")
    chat.say("Where is my money?")
    assert "refunds_not_paid_yet" in str(model.requests[-1]["messages"][-1])
