from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from orders import shops as connectors
from orders.changes import changes_allowed
from orders.changes.after_delivery import Review
from orders.changes.base import Actor, Decision
from orders.common.errors import Refused
from orders.models import Customer, Delivery, HistoryEntry, Order, Payment, Return, ShopWrite
from orders.shops.base import ShopRefused, ShopUnavailable
from orders.terms import Method, Movement, Terms
from orders.writes import sending, writing
from support_bot.desk.returns import review_return
from tests.helpers import deliver_all
from tests.samples import AUSTIN, order
from tests.shops.writable import WritableShop

SUE = Actor.staff("sue")
THREE_CUPS = [{"sku": "cup", "name": "Cup", "quantity": 3, "unit_price": "40.00"}]


class Killed(BaseException):
    """Nothing catches it, so the worker records nothing more."""


@pytest.fixture
def live(shop, settings, monkeypatch):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 211.0
    paid = [{"kind": "payment", "amount": "132.00", "method": "wallet"}]
    cups = order("CUPS", lines=THREE_CUPS, total="132.00", payments=paid)
    live = WritableShop([order("PAID"), order("COD", "unpaid"), order("HOME", "delivered"), cups])
    monkeypatch.setattr(connectors, "CONNECTORS", {live.name: live})
    live.sync()
    return live


def confirm(chat, tool="cancel_order", number="PAID", **arguments):
    chat.decide(chat.propose(tool, order_number=number, **arguments))


def write(change="cancel_order"):
    return ShopWrite.objects.filter(change=change).last()


def wait(seconds):
    gone = timedelta(seconds=seconds)
    ShopWrite.objects.update(in_flight_until=F("in_flight_until") - gone, give_up_at=F("give_up_at") - gone)
    deliver_all()


def test_a_cancellation_is_done_only_when_the_shop_has_it(live, chat, settings):
    settings.SUPPORT_WEBHOOK_URL = "http://127.0.0.1:9/"
    confirm(chat)
    assert (chat.actions[0]["status"], Order.objects.get(number="PAID").status) == ("applying", "paid")
    assert not HistoryEntry.objects.filter(change="cancel_order") and not Delivery.objects.filter(kind="webhook")
    assert changes_allowed(Order.objects.get(number="PAID")) == []
    assert "under way" in chat.propose("change_order_address", order_number="PAID", address=AUSTIN).text

    sending.send_write(Delivery.objects.get(kind="shop_write"))
    assert (write().status, Order.objects.get(number="PAID").status) == ("done", "cancelled")
    assert Delivery.objects.filter(kind="webhook", event="cancel_order").delete()[0] == 1

    settings.SUPPORT_WEBHOOK_URL = ""
    deliver_all()
    assert chat.actions[0]["status"] == "done"
    assert (live.sent, live.refunds("PAID")) == (["cancel_order", "refund"], ["211.00"])
    assert not Payment.objects.get(kind="refund").made_here
    assert [note.endswith(f"/admin/support_bot/conversation/{chat.id}/change/") for note in live.notes.values()] == [
        True
    ] * 2


@pytest.mark.parametrize("error", [ShopUnavailable("no answer"), Killed()], ids=repr)
@pytest.mark.parametrize(
    ("step", "skipped"), [*(("read", n) for n in range(4)), *((step, n) for step in ("send", "answer") for n in (0, 1))]
)
def test_whichever_step_fails_each_write_lands_once(live, chat, step, skipped, error):
    live.faults[step] = [None] * skipped + [error]
    confirm(chat)
    for seconds in (0, 0, 121, 0):
        try:
            wait(seconds)
        except Killed:
            continue
    assert not live.faults[step]
    if (step, skipped) == ("send", 1):
        assert (write("refund").status, live.sent) == ("in_doubt", ["cancel_order", "refund"])
        writing.try_again(write("refund"), SUE, looked_after=1)
        deliver_all()
    assert (len(live.landed), live.refunds("PAID")) == (2, ["211.00"])
    assert list(ShopWrite.objects.values_list("status", flat=True)) == ["done", "done"]
    assert HistoryEntry.objects.filter(change="cancel_order").count() == 1


def test_a_lost_answer_is_settled_by_reading_with_no_wait(live, chat):
    live.faults["answer"] = [KeyError("an answer that makes no sense")]
    confirm(chat, number="COD")
    wait(0), wait(0)
    assert (write().status, live.sent) == ("done", ["cancel_order"])
    assert not write("refund")


def test_nothing_is_sent_while_an_earlier_request_may_be_in_flight(live, chat):
    live.faults["send"] = [None, lambda: wait(91)]  # Its lease runs out, and another worker takes the delivery.
    confirm(chat)
    deliver_all()
    assert (live.sent, write("refund").status) == (["cancel_order", "refund"], "done")


def test_a_refund_whose_worker_freezes_before_sending_is_paid_once(live, chat):
    def freeze():
        wait(121)
        assert write("refund").status == "in_doubt"

    live.faults["send"] = [None, freeze]
    confirm(chat)
    deliver_all()
    assert (live.refunds("PAID"), write("refund").status) == (["211.00"], "done")


def test_a_worker_that_stalled_after_reading_sends_nothing(live, chat):
    live.faults["send"] = [ShopUnavailable("on its way")]
    live.faults["after_read"] = [lambda: wait(91)]
    confirm(chat)
    deliver_all()
    assert (live.sent, write().status) == (["cancel_order"], "applying")


def test_a_write_that_the_shop_took_is_not_repeated_while_it_is_slow_to_show(live, chat):
    live.faults["answer"] = [live.landed.clear]
    confirm(chat)
    wait(0), wait(200)
    assert (live.sent, write().status) == (["cancel_order"], "applying")


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda live: live.orders["PAID"].update(status="shipped"),
        lambda live: live.orders["PAID"].update(total="250.00"),
        lambda live: live.orders["PAID"].update(customer="omar"),
        lambda live: live.refund("PAID", 5),
    ],
)
def test_terms_that_no_longer_hold_are_refused(live, chat, meanwhile):
    confirm(chat)
    meanwhile(live)
    deliver_all()
    assert (chat.actions[0]["status"], live.sent) == ("refused", [])


@pytest.mark.parametrize(("status", "outcome"), [("paid", "by_hand"), ("shipped", "refused")])
def test_a_change_that_the_shop_refuses_goes_to_staff_if_it_is_still_valid(live, chat, status, outcome):
    def refuse():
        live.orders["PAID"]["status"] = status
        raise ShopRefused("locked")

    live.faults["send"] = [refuse]
    confirm(chat)
    wait(0), wait(200)
    assert (write().status, live.sent) == (outcome, ["cancel_order"])


def test_a_refused_refund_is_sent_again_only_by_staff(live, chat):
    live.faults["send"] = [None, ShopRefused("card closed")]
    confirm(chat)
    wait(0), wait(200)
    assert "card closed" in write("refund").reason and live.sent.count("refund") == 1
    writing.try_again(write("refund"), SUE), writing.try_again(write("refund"), SUE)
    deliver_all()
    assert live.refunds("PAID") == ["211.00"]


def test_a_shop_that_falls_silent_ends_with_staff_who_are_warned(live, chat):
    live.faults |= {"answer": [ShopUnavailable("lost")], "read": [None, ShopUnavailable("down")]}
    confirm(chat)
    wait(0), wait(241)
    assert write().status == "by_hand" and "may have gone through" in write().reason
    writing.try_again(write(), SUE)
    deliver_all()
    assert (write().status, live.sent) == ("done", ["cancel_order", "refund"])


def test_a_failing_note_repeats_nothing(live, chat):
    live.faults["note"] = [ShopUnavailable("down")]
    confirm(chat, number="COD")
    deliver_all()
    assert (write().status, live.notes) == ("done", {})
    deliver_all()
    assert (live.sent, len(live.notes)) == (["cancel_order"], 1)


@pytest.mark.parametrize(("by_staff", "refunds"), [(0, ["211.00"]), (11, ["11.00", "200.00"]), (211, ["211.00"])])
def test_a_refund_above_the_limit_waits_and_never_pays_more_than_is_left(live, chat, settings, by_staff, refunds):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 210.99
    confirm(chat)
    deliver_all()
    assert (write().status, write("refund").status, live.refunds("PAID")) == ("done", "to_approve", [])
    if by_staff:
        live.refund("PAID", by_staff)
    writing.approve(write("refund"), SUE), writing.approve(write("refund"), SUE)
    deliver_all()
    if by_staff == 11:
        assert "11.00 was refunded in the shop meanwhile" in write("refund").reason
        writing.approve(write("refund"), SUE)
        deliver_all()
    assert (live.refunds("PAID"), write("refund").status) == (refunds, "done")


def test_splitting_does_not_get_round_the_limit_and_a_waiting_refund_is_not_offered_again(live, chat, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 60
    for tool, arguments in [("remove_order_items", {"skus": ["cup"]})] * 2 + [("cancel_order", {})]:
        confirm(chat, tool, "CUPS", **arguments)
        deliver_all()
    refunds = list(ShopWrite.objects.filter(change="refund"))
    assert [(each.amount, each.status) for each in refunds] == [(40, "done"), (40, "to_approve"), (52, "to_approve")]

    live.refund("CUPS", 52)
    live.sync()
    deliver_all()
    assert [each.status for each in ShopWrite.objects.filter(change="refund")] == ["done", "to_approve", "done"]
    writing.approve(refunds[1], SUE)
    deliver_all()
    assert live.refunds("CUPS") == ["40.00", "52.00", "40.00"]


def test_a_partial_refund_made_meanwhile_is_put_to_staff(live, chat):
    live.faults["answer"] = [lambda: live.refund("CUPS", 10)]
    confirm(chat, "remove_order_items", "CUPS", skus=["cup"])
    deliver_all()
    assert (write("refund").status, live.refunds("CUPS")) == ("to_approve", ["10.00"])


def test_a_refund_paid_outside_the_gateway_is_not_owed_again(live, chat):
    live.can_refund = False
    confirm(chat, "remove_order_items", "CUPS", skus=["cup"])
    deliver_all()
    assert write("refund").status == "by_hand"
    writing.mark_done(write("refund"), SUE)
    confirm(chat, number="CUPS")
    deliver_all()
    assert (write("refund").amount, "refund" in live.sent) == (92, False)


def test_another_total_than_was_agreed_is_a_task_for_staff(live, chat):
    live.faults["answer"] = [lambda: live.orders["PAID"].update(total="215.00")]
    confirm(chat, "change_order_address", address=AUSTIN)
    deliver_all()
    assert (write("change_order_address").status, write("check_payment").status) == ("done", "by_hand")
    assert "215.00" in write("check_payment").reason


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("change_order_items", {"order_number": "PAID", "swaps": [{"sku": "white", "new_sku": "green"}]}),
        ("cancel_order", {"order_number": "A2025"}),
        ("change_default_address", {"address": AUSTIN}),
    ],
)
def test_what_the_connector_cannot_make_is_a_request_made_once(live, chat, tool, arguments):
    chat.decide(chat.propose(tool, **arguments))
    deliver_all()
    assert (write(tool).status, live.sent) == ("by_hand", [])
    assert "already" in chat.propose(tool, **arguments).text
    with pytest.raises(Refused):
        writing.try_again(write(tool), SUE)
    writing.mark_done(write(tool), SUE), writing.mark_done(write(tool), SUE)
    assert HistoryEntry.objects.filter(change=tool).count() == 1
    assert not Payment.objects.filter(made_here=True)


def test_another_payment_method_is_not_offered(live):
    assert "change_order_payment" not in [change.name for change in changes_allowed(Order.objects.get(number="PAID"))]


@pytest.mark.parametrize("in_the_shop", [[], ["request_return", "accept_return"]])
def test_an_accepted_return_is_refunded_with_no_further_approval(live, chat, boss, settings, in_the_shop):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 0
    live.changes |= {*in_the_shop}
    confirm(chat, "request_return", "HOME", skus=["white"], reason="Dented")
    deliver_all()
    review_return(Return.objects.get(), Review(accept=True), user=boss.user)
    with pytest.raises(Refused):
        review_return(Return.objects.get(), Review(accept=True), user=boss.user)
    deliver_all()
    request = Return.objects.get()
    assert (request.status, request.reason, str(request.conversation_id)) == ("accepted", "Dented", chat.id)
    assert request.decision["change"] == "accept_return"
    assert (live.sent, live.refunds("HOME"), len(live.notes)) == ([*in_the_shop, "refund"], ["199.00"], 3)


def test_a_decision_can_be_a_refund_alone(live):
    movement = Movement(kind="refund", amount=Decimal(15), method=Method(code="wallet"))
    terms = Terms(change="refund", order_number="HOME", currency="CNY", movements=[movement])
    writing.begin(Decision(None, Customer.objects.get(pk="lin"), terms, SUE))
    deliver_all()
    assert (write("refund").status, live.refunds("HOME")) == ("done", ["15.00"])
