"""Away from the chat page, the assistant speaks of no cards or buttons."""

import json
import re

import pytest

from orders.models import Line, Order
from support_bot.assistant.recap import where_it_is_read
from support_bot.llm.protocol import OFF_THE_PAGE, ON_THE_PAGE, Message, notice_block, text_block
from support_bot.models import Conversation
from tests.standin import Step


@pytest.mark.parametrize(
    "questions",
    [
        ["Where is my parcel?", "Show my recent orders", "Change the address of A2025", "Change my default address"],
        ["Cancel order A2025", "yes", "Cancel order A2025", "thanks"],
    ],
)
def test_basic_mode_points_to_nothing_that_is_not_there(pager, questions):
    for question in questions:
        assert not re.search(r"above|button|\bcard\b|Pick", pager.ask(question).text)


def test_a_choice_is_picked_by_its_number(pager):
    Line.objects.create(order=Order.objects.get(number="A2025"), name="Apron", quantity=1, unit_price=5)
    choices = pager.ask("Cancel the apron in my order A2025").text
    assert "Reply with the number of a choice below" in choices and "1. Cancel a whole order" in choices

    assert "/confirm/" in pager.ask("1").text


def test_a_model_is_told_once_and_its_instructions_stay_the_same(pager, chat, model):
    model.steps += [Step("One."), Step("Two."), Step("Three.")]
    chat.say("Hello")
    pager.ask("Hello")
    pager.ask("Again")

    on_the_page, _first, second = model.requests
    assert [json.dumps(each).count(OFF_THE_PAGE) for each in (on_the_page, second)] == [0, 1]
    assert on_the_page["system"] == second["system"]


def test_a_model_is_told_when_the_customer_is_back_on_the_page():
    on_the_page = Conversation()
    told, typed = notice_block(OFF_THE_PAGE), text_block(notice_block(OFF_THE_PAGE)["text"])

    assert where_it_is_read(on_the_page, [Message("user", [told])]) == [notice_block(ON_THE_PAGE)]
    assert where_it_is_read(on_the_page, [Message("user", [typed])]) == []
