from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from support_bot.chat.opening_hours import next_opening, parse_shifts
from support_bot.models import Conversation
from support_bot.ops.sweeper import sweep
from tests.helpers import Chat, Staff, deliver_all, in_parallel, work
from tests.standin import Step


def test_the_tool_hands_off_with_a_summary_and_the_assistant_falls_silent(chat, model):
    model.will_call("hand_off", summary="Wants an invoice.")
    assert "in the queue" in chat.say("I need an invoice")
    chat.say("Hello?")
    assert (chat.poll()["mode"], chat.poll()["busy"], len(model.requests)) == ("staff", False, 1)
    assert "Wants an invoice." in Staff("ann").screen(chat).text


@pytest.mark.parametrize("by", ["customer", "staff"])
def test_a_reply_in_flight_is_never_shown(chat, model, by):
    ann = Staff("ann")
    interrupt = (lambda: chat.post("handoff")) if by == "customer" else (lambda: ann.act(chat, "take_over"))
    model.will(Step("Too late.", [("cancel_order", {"order_number": "A2025"})], midway=interrupt))
    chat.say("Cancel it please")
    assert (chat.said(), chat.actions, chat.poll()["draft"]) == ([], [], "")


def test_asking_twice_makes_one_request_and_one_mail(chat, mailoutbox):
    Staff("ann")
    in_parallel(*[lambda: chat.post("handoff")] * 4)
    deliver_all()
    assert len(chat.turns) == 1
    assert [mail.to for mail in mailoutbox] == [["ann@shop.example"]]
    assert chat.id in mailoutbox[0].body


def test_outside_opening_hours_the_customer_is_told_when(chat, settings, monkeypatch):
    settings.SUPPORT_OPENING_HOURS = "Mon-Fri 09:00-18:00"
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime.fromisoformat("2026-03-07T12:00+08:00"))
    chat.post("handoff")
    assert "away until Mar 9, 2026 09:00 (UTC+08:00)" in chat.turns[-1]["text"]


@pytest.mark.parametrize(
    ("now", "opens"), [("02T01:00", None), ("02T02:00", "02T09:00"), ("02T09:00", None), ("02T18:00", "08T22:00")]
)
def test_shifts_can_run_overnight(now, opens):
    def march(moment):
        return moment and datetime.fromisoformat(f"2026-03-{moment}+08:00")

    assert next_opening("Sun 22:00-02:00, mon 9:00-18:00", march(now)) == march(opens)
    with pytest.raises(ValueError, match="weekdays"):
        parse_shifts("weekdays")


def test_only_a_customer_who_is_still_waiting_can_go_back(chat, model):
    chat.post("handoff")
    chat.post("resume")
    assert chat.say("Never mind") == "Noted."
    Staff("ann").act(chat, "take_over")
    assert chat.post("resume").status_code == 400


def test_after_hand_back_the_model_knows_what_staff_said_but_not_their_notes(chat, model):
    ann = Staff("ann")
    model.will_call("hand_off", summary="Angry.")
    chat.say("Get me a human")
    ann.act(chat, "reply", text="We will send a spare lid.")
    ann.act(chat, "note", text="Difficult customer")
    ann.act(chat, "hand_back", seen_seq=99)

    chat.say("What did they promise?")

    *notices, question = (block["text"] for block in model.requests[-1]["messages"][0]["content"])
    assert question == "What did they promise?"
    assert "spare lid" in notices[0]
    assert "Difficult" not in model.last_read + str(chat.turns)
    assert "Difficult customer" in ann.screen(chat).text


def test_basic_mode_hands_off_on_plain_words_and_not_again_after_hand_back(chat):
    chat.say("轉人工，OK？")
    assert chat.poll()["waiting"]
    assert Conversation.objects.get().handoff_summary == "轉人工，OK？"
    Staff("ann").act(chat, "hand_back", seen_seq=99)
    assert "**A2024** 已发货" in chat.say("快递到哪了")


def test_two_people_cannot_both_take_one_conversation(chat):
    people = [Staff("ann"), Staff("bob")]
    chat.post("handoff")
    statuses = in_parallel(*[lambda each=each: each.act(chat, "reply", text="Hello").status_code for each in people])
    assert (sorted(statuses), chat.said("staff")) == ([200, 409], ["Hello"])
    winner, loser = people if statuses[0] == 200 else people[::-1]
    assert loser.act(chat, "take_over", displacing=winner.user.pk).status_code == 200
    assert winner.act(chat, "close", seen_seq=99).status_code == 409


def test_closing_never_buries_an_unread_message_and_a_new_one_reopens(chat):
    ann = Staff("ann")
    chat.post("handoff")
    chat.send("One more thing")
    assert ann.act(chat, "close", seen_seq=1).status_code == 409
    ann.act(chat, "close", seen_seq=2)
    assert chat.poll()["mode"] == "closed"
    chat.send("Where is my parcel?")
    work()
    assert "YT7700123456" in str(chat.cards[-1])


@pytest.mark.parametrize("has_left", [True, False])
def test_answers_are_mailed_only_to_a_customer_who_has_left(chat, mailoutbox, has_left):
    ann = Staff("ann")
    chat.say("你好")
    for text in ("First", "Second"):
        ann.act(chat, "reply", text=text)
    if not has_left:
        chat.post("seen", {"seq": chat.poll()["cursor"]})
    deliver_all()
    sent = [(mail.to, mail.subject[-6:], mail.body[:13]) for mail in mailoutbox]
    assert sent == [(["lin@example.com"], "客服已回复您", "First\n\nSecond")] * has_left


def test_the_assistant_fetches_a_person_when_it_cannot_finish(shop, model):
    model.otherwise = Step(calls=[("list_orders", {})])
    Chat().say("Loop")
    assert Conversation.objects.get().waiting_since


def test_a_customer_whose_agent_has_gone_returns_to_the_queue(chat):
    ann = Staff("ann")
    chat.post("handoff")
    ann.act(chat, "reply", text="Hello")
    chat.send("Are you still there?")
    assert ann.act(chat, "hand_back", seen_seq=2).status_code == 409
    sweep()
    assert not chat.poll()["waiting"]
    Conversation.objects.update(updated_at=timezone.now() - timedelta(minutes=16))
    sweep()
    assert ann.queue(queue="waiting") == [chat.id]


def test_messages_sent_while_waiting_are_answered_on_going_back(chat, model):
    model.will_call("hand_off", summary="Wants a person.")
    chat.say("Get me a human")
    chat.send("Where is A2024?")
    chat.send("And A2025?")
    chat.post("resume")
    work()

    asked = [block["text"] for block in model.requests[-1]["messages"][0]["content"] if block["text"][0] != "<"]
    assert (asked, chat.said()) == (["Where is A2024?", "And A2025?"], ["Noted."])


def test_going_back_does_not_repeat_the_request_for_a_person(chat):
    chat.say("转人工")
    chat.post("resume")
    assert (chat.poll()["mode"], chat.poll()["busy"]) == ("assistant", False)


def test_a_message_that_crossed_with_the_handoff_is_answered_on_going_back(chat, model):
    model.will(Step(calls=[("hand_off", {})], midway=lambda: chat.send("Where is A2024?")))
    chat.say("Get me a human")
    chat.post("resume")
    work()

    assert (model.requests[-1]["messages"][0]["content"][-3]["text"], chat.said()) == ("Where is A2024?", ["Noted."])
