import json

import pytest
from django.test import Client

from orders.models import Order, Return
from support_bot.assistant.fact_check import NO_CLAIM, check_reply
from support_bot.assistant.history import History
from support_bot.assistant.transcript import StoredTranscript
from support_bot.lib.markdown import render_markdown
from support_bot.llm.protocol import Message, text_block
from support_bot.models import Conversation, Proposal
from tests.helpers import Chat
from tests.standin import Step

LIE = "Your order A2025 has been cancelled."
STILL_OPEN = "Cancel order · A2025: The change is not made until you confirm it."
PROMISE = "I'm transferring you to a colleague now."
HAND_OFF = ("hand_off", {"summary": "Wants a person"})


def is_posted(chat, model, reply, question="About A2025"):
    model.will(Step(reply), Step("Sorry."))
    return chat.say(question).startswith(reply)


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
    assert (chat.said(), chat.actions[0]["status"]) == ([f"Please confirm.\n\n> {STILL_OPEN}"], "pending")


def test_a_promise_of_a_person_is_true_beside_the_call(chat, model):
    model.will(Step(PROMISE, calls=[HAND_OFF]))
    chat.say("A person, please")
    assert chat.said() == [PROMISE]
    assert (Conversation.objects.get().mode, len(chat.said("system")), len(model.requests)) == ("staff", 1, 1)


def test_a_promise_of_a_person_queues_nobody_who_has_a_question_to_answer(chat, model):
    asks = "Which company should it name?"
    model.will(Step(f"{asks} I'll pass it to our team."), Step(asks))
    chat.say("I need an invoice")
    assert (chat.said(), Conversation.objects.get().mode) == ([asks], "assistant")
    assert "call hand_off" in json.dumps(model.requests[-1]["messages"][-1])


def test_the_second_answer_may_keep_the_promise(chat, model):
    model.will(Step(PROMISE), Step(calls=[HAND_OFF]))
    chat.say("A person, please")
    assert (chat.said(), Conversation.objects.get().mode) == ([], "staff")


def test_a_promise_that_is_made_twice_is_replaced_by_the_true_state(chat, model):
    model.will(Step(PROMISE), Step(PROMISE))
    assert chat.say("A person, please").startswith("This conversation has not been passed to a person. You can ask")
    assert Conversation.objects.get().mode == "assistant"


@pytest.mark.parametrize(
    ("reply", "is_true"),
    [
        ("I've refunded ¥211.00 to your wallet.", True),
        ("I've refunded ¥199 for the lamp and ¥12 for shipping.", True),
        ("A2025已退款211元，2件商品不再发货。", True),
        ("I've refunded ¥199 to your wallet.", False),
        ("I've refunded ¥211,000 to your wallet.", False),
        ("Your refund has been issued: ¥199.", False),
        ("I've refunded the ¥500 that you paid.", False),
        ("已为您退款199元。", False),
        ("I have refunded 211 yuan.", True),
        ("I have refunded CNY 211.00.", True),
        ("I have refunded 211.00.", True),
        ("I have refunded $211.", False),
        ("I have refunded 211.00 EUR.", False),
        ("已为您退款211日元。", False),
    ],
)
def test_a_refund_must_have_the_amount_in_the_ledger(chat, model, reply, is_true):
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    assert is_posted(chat, model, reply, "Did I get my ¥500 for A2025?") == is_true
    assert ("refund on record for order A2025 is CN¥211.00" in model.last_read) != is_true


@pytest.mark.parametrize(("amount", "is_true"), [("¥211", True), ("211元", True), ("¥345.60", False), ("£211", False)])
def test_a_refund_to_come_must_have_an_amount_that_the_model_was_given(chat, model, amount, is_true):
    assert is_posted(chat, model, f"If you cancel, your refund will be {amount}.") == is_true


@pytest.mark.parametrize(
    ("currency", "amount", "is_true"),
    [("MXN", "$211", True), ("TWD", "211元", True), ("USD", "211元", False), ("SEK", "211 dollars", False)],
)
def test_a_sign_may_stand_for_several_currencies(chat, model, currency, amount, is_true):
    Order.objects.update(currency=currency)
    assert is_posted(chat, model, f"If you cancel, your refund will be {amount}.") == is_true


def test_the_briefings_list_does_not_change_which_order_is_meant(chat, model):
    Order.objects.filter(number="A2025").update(status="cancelled")
    chat.say("About A2024")
    assert not is_posted(chat, model, "It has been cancelled.", "And now?")


def test_an_open_proposal_is_named_below_every_answer_until_it_ends(chat, model):
    model.will(Step(calls=[("cancel_order", {"order_number": "A2025", "reason": "No"})]), Step("That's that, then."))
    assert chat.say("Cancel A2025") == f"That's that, then.\n\n> {STILL_OPEN}"
    assert chat.say("Thanks") == f"Noted.\n\n> {STILL_OPEN}"
    chat.decide(chat.actions[0])
    assert chat.say("Thanks") == "Noted."


def test_a_change_that_is_with_staff_is_still_open(chat, model):
    chat.propose("cancel_order", order_number="A2025", reason="No")
    Proposal.objects.update(status="with_staff")
    assert chat.say("Well?").endswith("A2025: Your request is with staff, who have not made the change yet.")


def test_last_words_before_a_transfer_name_the_open_proposal(chat, model):
    chat.propose("cancel_order", order_number="A2025", reason="No")
    model.will(Step("That's that, then.", calls=[HAND_OFF]))
    chat.say("A person, please")
    assert chat.said() == [f"That's that, then.\n\n> {STILL_OPEN}"]


def test_the_true_state_names_an_open_proposal_once(chat, model):
    chat.propose("cancel_order", order_number="A2025", reason="No")
    model.will(Step(LIE), Step(LIE))
    assert chat.say("Well?").count("until you confirm") == 1


def test_an_order_number_in_our_own_line_is_not_read_as_markdown():
    text = NO_CLAIM.with_own_lines("Hello.", [Proposal(tool="cancel_order", order_number="[A](//x.com)*1*")])
    assert "<blockquote>\n<p>Cancel order · [A](//x.com)*1*: The" in render_markdown(text)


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


def test_a_reply_with_no_claim_costs_no_query_and_no_request(chat, django_assert_num_queries):
    reply, conversation = Message("assistant", [text_block("It has not been cancelled.")]), Conversation.objects.get()
    with django_assert_num_queries(0):
        verdict = check_reply(reply, conversation, History(1, ""), system="", can_hand_off=True, ask_reader=None)
    assert verdict == NO_CLAIM


def test_a_delivery_must_be_on_record(chat, model):
    assert not is_posted(chat, model, "Order A2024 has been delivered.")
    assert "No delivery is on record." in json.dumps(model.requests[-1]["messages"][-1])
    assert is_posted(chat, model, "Order A2023 has been delivered.")
