import pytest

from orders.store.importer import import_shop
from support_bot.basic.intents import understand
from support_bot.basic.recognition import Recognition
from support_bot.help.index import save_article
from support_bot.models import Article, Gap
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


def line(name, **fields):
    return {"sku": name, "name": name, "quantity": 1, "unit_price": "99.50"} | fields


@pytest.fixture
def recognised(monkeypatch):
    """Fixes the classifier's verdict, to test what the dialogue makes of a doubt or a mistake."""

    def fix(intent, *likely):
        monkeypatch.setattr("support_bot.basic.intents.recognise", lambda text: Recognition(intent, likely))

    return fix


@pytest.fixture
def two_parcels(chat):
    aprons = [line("Linen apron 亚麻围裙", quantity=2)]
    import_shop({"orders": [order("A2026", "shipped", lines=aprons, shipments=[{"tracking_number": "SF123"}])]})


@pytest.mark.usefixtures("two_parcels")
@pytest.mark.parametrize(
    ("answers", "number"),
    [
        (["the second one"], "A2024"),
        (["第一个"], "A2026"),
        (["the last one"], "A2024"),
        (["2"], "A2024"),
        (["the one with the aprons"], "A2026"),
        (["围裙那单"], "A2026"),
        (["the first one", "and the other one?"], "A2024"),
        (["the fifth one", "A2024"], "A2024"),
        (["A9999", "A2024"], "A2024"),
    ],
)
def test_the_answer_to_which_order_carries_the_question_on(chat, answers, number):
    for message in ["Where is my parcel?", *answers]:
        chat.say(message)
    assert (chat.cards[-1]["kind"], chat.cards[-1]["order_number"]) == ("parcel", number)


def test_an_item_or_that_one_picks_the_order(chat):
    import_shop({"orders": [order("A2026", "delivered", lines=[line("Linen apron", quantity=2)]), order("A2027")]})
    chat.say("I want to return one of the aprons")
    assert chat.cards[-1]["order_number"] == "A2026"
    chat.say("A2025")
    chat.say("cancel that one")
    assert chat.cards[-1]["title"] == "Cancel order · A2025"
    chat.say("A2027")
    assert len(chat.actions) == 1


@pytest.mark.parametrize("message", ["scrap A2027", "A2027 算了"])
def test_a_doubt_offers_buttons_and_a_press_keeps_the_order(chat, recognised, message):
    import_shop({"orders": [order("A2027")]})
    recognised(None, "parcel", "cancel", "other")
    chat.say(message)
    _track, cancel = chat.cards[-1]["choices"]
    assert not chat.actions
    chat.say("A2024")
    chat.say(cancel["message"])
    assert (chat.actions[0]["tool"], chat.cards[-1]["title"][-5:]) == ("cancel_order", "A2027")


def test_a_choice_can_be_picked_in_words(chat, recognised):
    recognised(None, "cancel", "parcel")
    assert "not sure" in chat.say("hmm A2024 then what")
    assert "YT7700123456" in shown_for(chat, "the second one")


def test_no_model_can_offer_choices(chat, model):
    model.will_call("offer_choices", choices=[])
    chat.say("Hello")
    assert "There is no tool" in model.results[0]["content"]


@pytest.mark.parametrize(
    "message",
    [
        "Is my order cancelled?",
        "订单取消了吗",
        "cancel one of the mugs",
        "cancel the apron",
        "cancel the apron in my order",
    ],
)
def test_a_question_or_one_item_never_proposes_cancelling(chat, recognised, message):
    import_shop({"orders": [order("A2026", lines=[line("Apron"), line("Mug")])]})
    recognised("cancel")
    chat.say(message)
    assert chat.cards
    assert not chat.actions


@pytest.mark.parametrize("message", ["好的不需要了谢谢", "Thanks, bye"])
def test_thanks_are_just_that(chat, message):
    chat.say(message)
    assert not chat.cards
    assert not Gap.objects.exists()


@pytest.mark.parametrize(
    ("verdict", "is_listed"), [(["policy"], True), ([None, "policy"], True), (["other"], False), ([None], False)]
)
def test_only_a_general_question_is_listed_as_unanswered(chat, recognised, verdict, is_listed):
    save_article(Article(title="Gift cards", slug="gift-cards", body="Gift cards never expire."))
    recognised(*verdict)
    assert "never expire" in chat.say("Do gift cards expire?")
    chat.say("Is engraving possible?")
    assert Gap.objects.exists() == is_listed


def test_one_shared_word_does_not_bring_up_an_article(chat, recognised):
    save_article(Article(title="保养", slug="care", body="不要放进洗碗机。"))
    recognised(None, "cancel", "remove_item")
    chat.say("不要了")
    assert [card["kind"] for card in chat.cards] == ["choices"]


@pytest.mark.parametrize("message", ["Is the flask still in stock?", "你们家护眼台灯多少钱"])
def test_a_product_is_found_among_other_words(chat, recognised, message):
    recognised("product")
    assert ".00" in chat.say(message)


@pytest.mark.parametrize("name", ["電風扇", "电风扇"])
def test_a_product_asked_for_in_traditional_characters_is_found_in_either_kind(chat, recognised, name):
    variant = {"sku": "speaker", "price": 77, "currency": "USD", "available": True}
    import_shop({"products": [{"id": "speaker", "name": name, "variants": [variant]}]})
    recognised("product")
    assert "77.00" in chat.say("請問電風扇多少錢")
    assert "77.00" in chat.say("還有貨嗎")


@pytest.mark.parametrize("message", ["[1]", "{}", "9" * 300, "Where is order A" + "9" * 300, "?", "ﷺ" * 300])
def test_odd_messages_never_show_a_schema(chat, message):
    answer = chat.say(message)
    assert not [sign for sign in ("arguments", "{", "9" * 50, "could not finish") if sign in answer]


def test_tracking_says_when_only_part_has_shipped(chat):
    lines = [line("Apron", quantity=2, shipped_quantity=1)]
    import_shop({"orders": [order("A2026", "shipped", lines=lines, shipments=[{"tracking_number": "SF123"}])]})
    assert "Part of order" in chat.say("Where is order A2026?")


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("pls cancle my ordr", "cancel"),
        ("I don't want to cancel, just tell me where my package is", "parcel"),
        ("別用機器人了，幫我轉人工", "person"),
        ("不用转人工，我改个地址", "address"),
        ("鞋子小了想换大一码", "exchange"),
        ("人工智能是什么", "other"),
        ("how do I cancel my gym membership", "policy"),
    ],
)
def test_basic_mode_copes_with_typos_denials_and_false_friends(text, intent):
    assert understand(text).intent == intent


@pytest.fixture
def two_unsent(chat):
    import_shop({"orders": [order("A2026", lines=[line("Linen apron 亚麻围裙")])]})


def proposed(chat):
    return [card["title"][-5:] for card in chat.cards if card.get("title", "").startswith(("Cancel order", "取消订单"))]


@pytest.mark.usefixtures("two_unsent")
@pytest.mark.parametrize(
    "messages",
    [
        ["Please cancel A2025, I ordered again as A2026"],
        ["cancel A2025 not A2026"],
        ["取消A2025，我重新下了A2026"],
        ["cancel A2025 and A2026"],
        ["cancel A9999 and A2026"],
        ["cancel 2025 and A2026"],
        ["cancel my order, but not A2026"],
        ["cancel my order first"],
        ["取消订单", "不是第一个"],
        ["cancel my order", "A2025 not A2026"],
    ],
)
def test_it_asks_which_to_cancel_unless_one_order_is_clearly_meant(chat, messages):
    for message in messages:
        chat.say(message)
    assert (chat.cards[-1]["kind"], chat.actions) == ("orders", [])
    chat.say("A2025")
    assert proposed(chat) == ["A2025"]


def test_an_order_that_is_asked_about_is_not_taken_for_the_one_to_cancel(chat):
    assert "A2024" in shown_for(chat, "where is A2024 and cancel A2025")
    assert not chat.actions


@pytest.mark.usefixtures("two_unsent")
@pytest.mark.parametrize(
    ("answer", "numbers"),
    [
        ("the second", ["A2025"]),
        ("取消第二个", ["A2025"]),
        ("the one with the apron", ["A2026"]),
        ("wait a second", []),
        ("where is the second one?", []),
        ("what is the second one?", []),
        ("not the first one", []),
        ("not the apron", []),
        ("where is the apron", []),
    ],
)
def test_only_picking_an_order_answers_which_to_cancel(chat, answer, numbers):
    chat.say("cancel my order")
    chat.say(answer)
    assert proposed(chat) == numbers


@pytest.mark.parametrize(
    ("message", "numbers"),
    [
        ("If it doesn't ship by Friday I will cancel the order", []),
        ("Send it today or I'll cancel", []),
        ("明天还不发货我就取消订单", []),
        ("cancel my cancellation", []),
        ("撤销我的取消申请", []),
        ("If it has not shipped yet, please cancel it", ["A2025"]),
        ("还没发货就取消吧", ["A2025"]),
    ],
)
def test_a_threat_or_a_change_of_heart_is_no_request_to_cancel(chat, recognised, message, numbers):
    recognised("cancel")
    chat.say(message)
    assert proposed(chat) == numbers


@pytest.mark.parametrize(
    ("letter", "intent"),
    [
        (
            "Hi,\n\nI hope you are well. My mother is excited. Could you tell me where the parcel is?\n\nRegards",
            "parcel",
        ),
        ("To whom it may concern,\n\nI wrote twice. Nobody answered. I want to speak to a real person.", "person"),
        ("My husband said to cancel the order. I like it. When will it ship?", "dispatch"),
        ("Dear Madam,\n\nMy aunt gave me a present and I found it in a drawer. Do gift cards expire?", "policy"),
        ("The mug arrived broken. Is that normal?", "return"),
        ("您好，我已经写了两封邮件了。一直没有回音。请帮我转人工。谢谢。", "person"),
        ("你好，我老公让我取消订单。我挺喜欢的。什么时候发货？谢谢", "dispatch"),
    ],
)
def test_a_letter_goes_by_the_sentence_that_asks(letter, intent):
    assert understand(letter).intent == intent


@pytest.mark.parametrize(
    ("letter", "numbers"),
    [
        ("Order A2026\n\nHello,\n\nPlease cancel order A2026. I was given a mug for my birthday.\n\nThanks", ["A2026"]),
        ("你好，\n\n请取消订单 A2026。朋友送了我一条围裙。\n\n谢谢！\n林晓", ["A2026"]),
        ("A2026\n\nHello,\n\nCould you cancel my order?\n\nEmma\n503 555 0142", ["A2026"]),
        pytest.param("A2026\n\n" + "We had a long week. " * 30 + "Could you cancel my order?", ["A2026"], id="long"),
        ("A2026\n\nI almost cancelled it. Where is it?", []),
        ("A2026\n\nI do not want you to\ncancel my order.", []),
        ("A2026\n\nI signed up to your newsletter last year. Please cancel it.\n\nThanks,\nEmma", []),
        ("Please cancel order A2026. Actually, I'll keep it.", []),
        ("Please cancel order A2026. Sorry, I mean A2025.", []),
        ("请取消订单A2026。算了，还是留着吧。", []),
    ],
)
def test_a_letter_proposes_cancelling_only_what_it_asks_to(chat, letter, numbers):
    import_shop({"orders": [order("A2026", lines=[line("Apron 围裙"), line("Mug")])]})
    chat.say(letter)
    assert proposed(chat) == numbers


@pytest.mark.parametrize(
    ("question", "is_tracked"),
    [("Where is my reed diffuser?", True), ("我的香薰到哪了", True), ("How do I clean my reed diffuser?", False)],
)
def test_a_parcel_is_asked_for_by_what_is_in_it(chat, question, is_tracked):
    lines = [line("Reed diffuser 香薰")]
    import_shop({"orders": [order("A2026", "shipped", lines=lines, shipments=[{"tracking_number": "SF123"}])]})
    assert ("SF123" in shown_for(chat, question)) == is_tracked


def test_ok_gets_a_reminder_for_as_long_as_a_proposal_is_open(chat):
    chat.say("Cancel order A2025")
    chat.say("yes")
    assert "press Confirm" in chat.say("ok")
    chat.decide(chat.actions[0])
    assert "Confirm" not in chat.say("ok")
