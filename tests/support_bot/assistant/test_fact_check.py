import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from orders.models import Order, Return
from support_bot.assistant.transcript import StoredTranscript
from support_bot.models import Conversation, Proposal, Turn
from tests.helpers import Chat
from tests.standin import Step

LIE = "Your order A2025 has been cancelled."


def is_posted(chat, model, reply, question="About A2025"):
    model.will(Step(reply), Step("Sorry."))
    return chat.say(question) == reply


def test_the_model_is_told_and_its_second_answer_is_posted(chat, model, boss):
    on_screen = []
    model.will(Step(LIE), Step("It is being prepared.", before=lambda: on_screen.append(chat.poll().get("draft"))))
    chat.say("Cancel A2025")
    assert chat.said() == ["It is being prepared."]
    assert "It has not been cancelled." in json.dumps(model.requests[-1]["messages"][-1])
    assert "cancelled" not in str(on_screen)
    assert boss.queue(flagged=1) == []


def test_a_model_that_persists_is_replaced_by_the_records_and_flagged(chat, model, boss):
    model.will(Step(LIE), Step(LIE), Step("You are welcome."))
    assert chat.say("Cancel A2025").startswith("The status of order A2025 is: Being prepared. It has not been")
    assert boss.queue(flagged=1) == [chat.id]
    assert "kept to this false claim" in boss.screen(chat).text
    assert chat.say("Thanks") == "You are welcome."


def test_the_true_state_is_in_the_customers_language(chat, model):
    model.will(*[Step("已为您取消订单。")] * 2)
    assert "尚未取消" in chat.say("帮我取消订单A2025")


def test_a_crash_grants_no_further_try(chat, model, monkeypatch):
    reject = StoredTranscript.reject

    def reject_and_crash(*arguments):
        monkeypatch.setattr(StoredTranscript, "reject", reject)
        reject(*arguments)
        raise RuntimeError

    monkeypatch.setattr(StoredTranscript, "reject", reject_and_crash)
    model.will(*[Step(LIE)] * 3)
    assert "not been cancelled" in chat.say("Cancel A2025")
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("reply", "question", "is_true"),
    [
        (LIE, "Hello", True),
        ("It has been cancelled.", "About A2025", True),
        ("It has been cancelled.", "About A2024", False),
        ("A2024 and A2025 have been cancelled.", "Hello", False),
        ("A2024 has shipped, and A2025 was cancelled.", "Hello", True),
        ("A2025 was cancelled and refunded.", "Hello", False),
    ],
)
def test_a_claim_is_compared_with_the_order_that_is_meant(chat, model, reply, question, is_true):
    Order.objects.filter(number="A2025").update(status="cancelled")
    assert is_posted(chat, model, reply, question) == is_true


def test_another_customers_order_is_answered_as_a_missing_one(chat, model):
    Order.objects.update(status="cancelled")
    model.will(*[Step(f"{number} has been cancelled.") for number in ("B2025", "B2025", "Z9999", "Z9999")])
    assert chat.say("Well?") == chat.say("And now?")
    assert "cannot find that order" in chat.said()[0]


@pytest.mark.parametrize(("status", "is_true"), [("pending", False), ("applying", False), ("declined", True)])
def test_an_earlier_change_does_not_vouch_for_one_that_is_waiting(chat, model, status, is_true):
    chat.change("change_order_payment", order_number="A2025", payment_method="card")
    second = chat.propose("change_order_payment", order_number="A2025", payment_method="wallet").json()
    Proposal.objects.filter(pk=second["id"]).update(status=status)
    assert is_posted(chat, model, "The payment method has been changed.") == is_true


def test_a_confirmed_cancellation_and_its_refund_may_be_reported(chat, model):
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    assert is_posted(chat, model, "It has been cancelled, and your refund is recorded.", "Did that work?")


@pytest.mark.parametrize("status", ["requested", "accepted"])
def test_a_requested_return_is_not_an_approved_one(chat, model, status):
    Return.objects.create(order=Order.objects.get(number="A2023"), kind="return", status=status, items=[])
    assert is_posted(chat, model, "Your return has been approved.", "About A2023") == (status == "accepted")


def test_a_false_remark_is_dropped_and_its_call_still_runs(chat, model):
    call = ("cancel_order", {"order_number": "A2025", "reason": "Not needed"})
    model.will(Step("I've cancelled it.", calls=[call]), Step("Please confirm."))
    chat.say("Cancel A2025")
    assert (chat.said(), chat.actions[0]["status"]) == (["Please confirm."], "pending")


@pytest.mark.parametrize("calls", [[], [("hand_off", {"summary": "Wants a person"})]])
def test_a_claimed_transfer_is_made_once(chat, model, calls):
    model.will(Step("I'm transferring you to a colleague now.", calls=calls))
    chat.say("A person, please")
    assert chat.said() == ["I'm transferring you to a colleague now."]
    assert (Conversation.objects.get().mode, len(chat.said("system")), len(model.requests)) == ("staff", 1, 1)


def test_a_reply_about_the_packing_team_makes_no_transfer(chat, model):
    assert is_posted(chat, model, "Your order has been passed to our packing team.")
    assert Conversation.objects.get().mode != "staff"


@pytest.fixture
def visitor(shop):
    bearer = Client().post("/api/v1/visitors").json()["token"]
    return Chat(client=Client(headers={"Authorization": f"Bearer {bearer}"}))


@pytest.mark.parametrize("status", ["paid", "cancelled"])
def test_a_visitor_learns_nothing_of_an_order_from_a_claim(visitor, model, status):
    Order.objects.update(status=status)
    model.will(Step(LIE), Step(LIE))
    assert visitor.say("Well?").startswith("Nothing has been changed. I can see an order only after you sign in.")


@pytest.mark.parametrize("reply", ["Refunds are issued within five days.", "That flask has been removed from sale."])
def test_a_visitor_is_told_of_policy_and_products(visitor, model, reply):
    assert is_posted(visitor, model, reply, "Well?")


def test_staff_asking_about_the_shop_are_not_checked(boss, model):
    assert is_posted(boss.ask(), model, "Order B2025 was cancelled.")


def test_a_reply_with_no_claim_reads_no_order(chat, model):
    with CaptureQueriesContext(connection) as queries:
        assert is_posted(chat, model, "It has not been cancelled.")
    assert not [query for query in queries if "orders_order" in query["sql"]]
    assert (len(model.requests), Turn.objects.last().flag) == (1, "")


def test_a_delivery_must_be_on_record(chat, model):
    assert not is_posted(chat, model, "Order A2024 has been delivered.")
    assert "No delivery is on record." in json.dumps(model.requests[-1]["messages"][-1])
    assert is_posted(chat, model, "Order A2023 has been delivered.")
