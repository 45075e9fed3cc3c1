import pytest

from orders.importing.importer import import_shop
from tests.helpers import Chat, work
from tests.samples import order


def shown_for(chat, question):
    """The answer's words and cards."""
    before = len(chat.cards)
    return f"{chat.say(question)} {chat.cards[before:]}"


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("Where is my parcel?", "YT7700123456"),
        ("我的快递到哪了", "已揽收"),
        ("ａ２０２５", "has not shipped"),
        ("怎么还不发货", "A2025"),
        ("track yt7700123456", "A2024"),
        ("Where is order B2025?", "There is no order B2025"),
        ("寄新疆运费多少", "35.00"),
        ("What was the shipping fee for A2024?", "12.00"),
        ("Do you sell flasks?", "out of stock"),
        ("gift card balance", "250.00"),
        ("Who won the cup?", "did not understand"),
    ],
)
def test_questions_are_answered_from_the_database(chat, question, fact):
    assert fact in shown_for(chat, question)


def test_it_asks_which_order_only_when_several_fit_and_remembers_the_question(chat):
    import_shop({"orders": [order("A2026", "shipped", shipments=[{"tracking_number": "SF123"}])]})
    assert "Which order" in chat.say("Where is my parcel?")
    assert [each["number"] for each in chat.cards[-1]["orders"]] == ["A2026", "A2024"]
    assert "SF123" in shown_for(chat, "A2026")


def test_an_answer_does_not_repeat_its_card(chat):
    assert "YT7700123456" not in chat.say("Where is A2024?")
    assert "211.00" not in chat.say("A2024多少钱")


def test_a_customer_with_no_orders_is_told_so(shop):
    import_shop({"customers": [{"id": "new"}]})
    assert "can't find any orders" in Chat("new").say("Where is my order?")


def test_two_quick_messages_are_both_answered(chat):
    chat.send("Where is my parcel?")
    chat.send("How much is shipping?")
    work()
    (answer,) = chat.said()
    assert "has shipped" in answer
    assert "shipping rates" in answer


@pytest.mark.parametrize(
    ("questions", "facts"),
    [
        (["A2025什么时候发货", "快递单号是多少"], ["A2025"]),
        (["Where is A2024?", "How much was shipping for it?"], ["A2024", "12.00"]),
        (["9999 到哪了"], ["没有订单 9999"]),
        (["2025到哪了"], ["A2025"]),
        (["where is a 2024"], ["A2024"]),
        (["A2024多少钱"], ["211.00"]),
        (["A2024和A2025到哪了"], ["YT7700123456", "A2025"]),
        (["Where is my parcel? And how much is shipping to China?"], ["YT7700123456", "25.00"]),
    ],
)
def test_follow_ups_partial_numbers_and_double_questions(chat, questions, facts):
    answer = [shown_for(chat, question) for question in questions][-1]
    assert [fact for fact in facts if fact not in answer] == []


def test_an_order_number_sent_right_after_a_question_belongs_to_it(chat):
    chat.send("I want to cancel my order")
    answer = chat.say("A2024")

    assert "already shipped" in answer
    assert not chat.actions
