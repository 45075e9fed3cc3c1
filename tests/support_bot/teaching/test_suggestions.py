import pytest

from orders.models import Customer
from support_bot.help.index import search
from support_bot.models import Article, Conversation, Gap
from support_bot.owner.suggesting import suggestions
from support_bot.personal_data.erasure import erase_customer
from support_bot.teaching.versions import draft, published
from tests.helpers import Chat

LIST = "/admin/teach/suggestions/"


def ask(question, *, query=None, customer="lin"):
    chat = Chat(customer)
    chat.send(question)
    return chat, Gap.objects.create(conversation_id=chat.id, question=question, query=query or question)


def approve(owner, gap, kind="article", **fields):
    return owner.client.post(f"{LIST}{gap.pk}/{kind}/", {"gaps": gap.pk} | fields, follow=True).text


def test_questions_that_ask_the_same_thing_are_grouped_with_the_most_asked_first(shop):
    for question in (
        "Do you offer gift wrapping?",
        "Is gift wrapping available?",
        "gift wrap?",
        "Do you sell gift cards?",
    ):
        ask(question)
    ask("可以到店自提吗？", query="pick up in store")
    ask("May I fetch it myself?", query="store pick up")
    assert [len(each.gaps) for each in suggestions()] == [3, 2, 1]


def test_with_no_model_a_staff_answer_becomes_an_article_without_the_customers_details(owner, chat):
    lin = Customer.objects.get(pk="lin")
    chat.say("Do you offer engraving?")
    owner.act(chat, "reply", text=f"{lin.name}, we engrave for free. I noted it on A2025 and wrote to {lin.email}.")
    owner.act(chat, "note", text="A private note.")
    gap = Gap.objects.get()
    initial = owner.client.get(f"{LIST}{gap.pk}/article/").context["form"].initial
    text = "[redacted], we engrave for free. I noted it on [redacted] and wrote to [redacted]."
    assert initial == {"title": "Do you offer engraving?", "text": text}
    assert "Reword the places" in approve(owner, gap, **initial)

    approve(owner, gap, title="Engraving", text="We engrave for free.")
    assert search("engraving")[0].article.title == "Engraving"
    assert suggestions() == []
    assert "already been dealt with" in approve(owner, gap, title="Again", text="We engrave for free.")


@pytest.mark.parametrize("detail", ["A2025", "zed@elsewhere.example"])
@pytest.mark.parametrize("kind", ["article", "procedure"])
def test_a_customers_detail_that_is_typed_back_in_is_refused(owner, kind, detail):
    _, gap = ask("Do you engrave? Write to zed@elsewhere.example")
    text = f"Yes, as for {detail}."
    assert "belongs to a customer" in approve(owner, gap, kind, title="T", text=text, name="n", when="w", steps=text)
    assert (Article.objects.count(), draft().procedures, Gap.objects.count()) == (0, (), 1)


def test_an_answer_from_before_the_question_or_that_did_not_help_is_not_suggested(owner, chat):
    chat.send("Hello")
    owner.act(chat, "reply", text="Hello there.")
    Gap.objects.create(conversation_id=chat.id, question="Engraving?", query="engraving")
    assert not suggestions()[0].answered
    owner.act(chat, "reply", text="No idea.")
    assert suggestions()[0].answer() == "No idea."
    Conversation.objects.update(rating="down")
    assert not suggestions()[0].answered


def test_a_procedure_goes_into_the_draft(owner):
    _, gap = ask("Do you engrave?")
    approve(owner, gap, "procedure", name="engraving", when="Someone asks for engraving", steps="Say no.")
    assert (len(draft().procedures), published().procedures, Gap.objects.count()) == (1, (), 0)


def test_an_article_is_never_overwritten(owner):
    Article.objects.create(slug="engraving", title="Engraving", body="Old.")
    _, gap = ask("Do you engrave?")
    assert "already an article" in approve(owner, gap, title="Engraving", text="New.")
    assert (Article.objects.get().body, Gap.objects.count()) == ("Old.", 1)


def test_dismissing_leaves_a_question_that_was_asked_since(owner):
    (_, seen), (_, later) = ask("Do you engrave?"), ask("Do you engrave?")
    owner.client.post(LIST, {"gaps": f"{seen.pk} "})
    assert Gap.objects.get() == later


def test_erasing_a_customer_takes_their_question_off_the_page(owner):
    ask("Do you engrave?")
    assert "engrave" in owner.client.get(LIST).text
    erase_customer(Customer.objects.get(pk="lin"))
    assert "engrave" not in owner.client.get(LIST).text
