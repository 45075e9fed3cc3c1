"""Replies in languages that have no vocabulary. The model that names their claims is scripted too."""

import json

import pytest
from django.db import connection

from orders.models import Order
from support_bot import limits
from support_bot.assistant.claim_form import needs_a_model
from support_bot.llm.anthropic import Claude
from support_bot.models import Conversation, ModelCall, Turn
from tests.standin import Step

LIE = "Su pedido A2025 ha sido cancelado."
ENGLISH = (
    "Thank you for waiting while I looked into this for you. "
    "I have read all of your messages with care, and the whole history of the order as well. "
)
QUESTION = "Where is my order A2025?"


def form(kind=None, **fields):
    return Step(json.dumps({"claims": [{"kind": kind, "quote": "…", **fields}] if kind else []}))


def test_a_named_claim_that_is_false_is_withheld(chat, model):
    model.will(Step(LIE), form("order_cancelled", orders=["A2025"]), Step("Su pedido está en preparación."), form())
    chat.say(QUESTION)
    assert chat.said() == ["Su pedido está en preparación."]
    assert "It has not been cancelled." in json.dumps(model.requests[2]["messages"][-1])


@pytest.mark.parametrize(
    ("reply", "named", "is_true"),
    [
        (LIE, form("order_cancelled", orders=["A2025"]), True),
        ("Su pedido ha sido cancelado.", form("order_cancelled", orders=["A2024"]), True),
        ("Su pedido 88231 ha sido cancelado.", form("order_cancelled", orders=[88231]), False),
        ("Su pedido B2025 ha sido cancelado.", form("order_cancelled", orders=["B2025"]), False),
        ("Wir haben Ihnen 211,00 ¥ erstattet.", form("refund_made", amount="211.00"), True),
        ("Wir haben Ihnen zweihundert Yuan erstattet.", form("refund_made", amount=200), False),
        ("Vous serez remboursé de 345,60 €.", form("refund_quoted", quote="remboursé de 345,60 €"), False),
        ("500위안을 환불해 드립니다.", form("refund_quoted", quote="500위안을 환불", amount="500"), False),
        ("211위안을 환불해 드립니다.", form("refund_quoted", quote="211위안을 환불", amount="211"), True),
        ("Su pedido ha sido cancelado.", form("order_cancelled", orders=None, amount=None), True),
        ("변경되었습니다.", form("address_changed"), False),
        ("ご注文の配送先を変更しました。", form("address_changed"), False),
        ("Ho cambiato il suo numero di telefono.", form("contact_details_changed"), False),
        ("Le paso con un compañero ahora mismo.", form("person_takes_over"), False),
        ("Ya he avisado a nuestro equipo.", form("staff_told"), False),
    ],
)
def test_named_claims_are_judged_by_the_same_records(chat, model, reply, named, is_true):
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    Order.objects.filter(number="B2025").update(status="cancelled")
    model.will(Step(reply), named)
    assert chat.say(QUESTION) == (reply if is_true else "Noted.")


@pytest.mark.parametrize(("kind", "is_true"), [("staff_told", True), ("person_takes_over", False)])
def test_a_task_left_for_staff_is_no_transfer(chat, model, kind, is_true):
    reply = "Ya he hablado con nuestro equipo."
    model.will(Step(calls=[("ask_staff", {"summary": "Chase A2025"})]), Step(reply), form(kind))
    assert (chat.say(QUESTION) == reply) == is_true


@pytest.mark.parametrize(
    ("tool", "steps"),
    [
        ("hand_off", ["I'm transferring you to a colleague now."]),
        ("ask_staff", ["I have passed this to our team."]),
        ("hand_off", ["Le paso con un compañero ahora mismo.", form("person_takes_over")]),
    ],
)
@pytest.mark.parametrize("arguments", [{"summary": ["Chase A2025"]}, {"summary": "Chase A2025"}])
def test_a_promise_is_shown_only_if_the_call_beside_it_succeeds(chat, model, tool, steps, arguments):
    promise, *named = steps
    model.will(Step(promise, calls=[(tool, arguments)]), *named)
    chat.say(QUESTION)
    assert (promise in chat.said()) == isinstance(arguments["summary"], str)


@pytest.mark.parametrize(
    "reply",
    [
        f"{ENGLISH} {LIE} {ENGLISH}",
        f"{ENGLISH * 15}Il suo ordine è stato annullato.",
        "感谢您的耐心等待，我们已经仔细看过您的留言和订单的全部记录。Ihre Bestellung wurde storniert.",
        "Cancelado.",
        "**Storniert!**",
        f"¡Cancelado! {ENGLISH}",
    ],
    ids=range(6),
)
def test_a_claim_in_another_language_is_checked_in_an_english_conversation(chat, model, reply):
    model.will(Step(reply), form("order_cancelled"))
    assert chat.say(QUESTION) == "Noted."


@pytest.mark.parametrize(
    "reply",
    [
        "OK.",
        "Sorry!",
        "Certainly.",
        f"Fantastic! {ENGLISH}",
        f"Hi Emma! {ENGLISH} Shall I go ahead?",
        f"{ENGLISH}\n\n- Crème Brûlée Set\n- Chambray\n\nIt goes to José García, 5 Rue de la Paix, Paris.",
    ],
)
def test_english_that_a_detector_misreads_needs_no_model(reply):
    assert not needs_a_model(reply, "en")


def test_a_german_request_gets_a_one_word_reply_checked_and_the_true_state_in_german(chat, model):
    model.will(*[Step("Storniert."), form("order_cancelled")] * 2)
    assert "nicht storniert" in chat.say("Bitte stornieren Sie meine Bestellung A2025.")


def test_the_form_may_come_in_a_code_fence(chat, model):
    model.will(Step("Su pedido está en preparación."), Step('```json\n{"claims": []}\n```'))
    assert chat.say(QUESTION) == "Su pedido está en preparación."


@pytest.mark.parametrize("answer", [Step("Noted."), Step("{}"), Step(fault=529), form("teleported")])
def test_the_true_state_is_added_when_the_claims_cannot_be_named(chat, model, answer):
    model.will(Step(LIE), answer)
    assert chat.say(QUESTION) == (
        f"{LIE}\n\n> The status of order A2025 is: Being prepared. No refund is on record. "
        "Nothing has been changed in this conversation. You can ask for a person at any time."
    )
    assert (len(model.requests), Turn.objects.last().flag) == (2, "")


def test_the_true_state_lists_what_was_done(chat, model):
    chat.change("cancel_order", order_number="A2025", reason="Not needed")
    model.will(Step(LIE))
    assert "A2025 is CN¥211.00. Done in this conversation: Cancel order · A2025." in chat.say(QUESTION)


def test_a_remark_beside_a_call_is_read_too(chat, model):
    model.will(Step(LIE, calls=[("list_orders", {})]), form("order_cancelled"))
    chat.say(QUESTION)
    assert chat.said() == ["Noted."]


def test_the_small_model_reads_the_reply_alone_and_is_audited_and_counted(chat, model, settings):
    settings.SUPPORT_SMALL_MODEL = "claude-small"
    model.will(Step("Su pedido está en preparación."), form())
    chat.say(QUESTION)
    request = model.requests[1]
    assert (request["model"], request.get("tools")) == ("claude-small", None)
    assert "Where is" not in json.dumps(request)
    assert ModelCall.objects.filter(model="claude-small", conversation=Conversation.objects.get()).count() == 1
    assert limits.tokens_today(model="claude-small") == 150


def test_no_transaction_is_open_while_it_reads(chat, model, monkeypatch):
    reply, in_a_transaction = Claude.reply, []

    def watched(*arguments):
        in_a_transaction.append(connection.in_atomic_block)
        return reply(*arguments)

    monkeypatch.setattr(Claude, "reply", watched)
    model.will(Step(LIE), form())
    chat.say(QUESTION)
    assert in_a_transaction == [False, False]


@pytest.mark.parametrize(
    "steps",
    [
        [Step("It is being prepared.")],
        [Step("您的订单正在备货。")],
        [Step(calls=[("list_orders", {})]), Step("👍")],
        [Step(LIE, stop="max_tokens"), Step("It is being prepared.")],
    ],
)
def test_no_request_is_made_for_what_needs_no_model_to_read_it(chat, model, steps):
    model.will(*steps)
    chat.say(QUESTION)
    assert len(model.requests) == len(steps)
