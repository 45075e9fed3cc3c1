import pytest
from django.utils import translation

from support_bot.cards.parts import table_card
from support_bot.cards.visitors import contact_card
from support_bot.channels.cards import from_parts
from support_bot.channels.drafts import rewrite
from support_bot.channels.prose import plain_text, standing_alone
from support_bot.channels.rendering import write_out
from support_bot.lib.markdown import render_markdown
from support_bot.models import Attachment, Author, ChannelMessage, Conversation
from tests.standin import Step

SITE = "http://127.0.0.1:8000"


def everything_in(conversation):
    conversation.refresh_from_db()
    return write_out(ChannelMessage(conversation=conversation, first_seq=1, last_seq=conversation.last_seq))


@pytest.fixture
def conversation(shop):
    return Conversation.objects.create(customer_id="lin", language="en")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("# Title\n**Bold**, *soft* and `a_b`.\nNext\n\n---\n> Quoted", "Title\n\nBold, soft and a_b.\nNext\n\nQuoted"),
        ("**注意：**尺寸 30*40*50cm & <b>", "注意：尺寸 30*40*50cm & <b>"),
        ("* one\n  * inner\n* two\n\n3. three\n4. four", "- one\n  - inner\n- two\n\n3. three\n4. four"),
        ("```\nx = 1\n```", "x = 1"),
        ("See [returns](/help/returns).", f"See returns ( {SITE}/help/returns )."),
        ("https://shop.example/a_b or help@shop.example", "https://shop.example/a_b or help@shop.example"),
        ("![A map](https://shop.example/a.png)", "A map ( https://shop.example/a.png )"),
        ("![](https://shop.example/a.png)", "https://shop.example/a.png"),
        ("[here](#top) and [there](//far.example)", "here and there"),
        ("|Zone|Fee|\n|-|-|\n|**East**|12|\n|[West](/w)||", f"- Zone: East · Fee: 12\n- Zone: West ( {SITE}/w )"),
    ],
)
def test_markdown_becomes_plain_text(markdown, text):
    assert plain_text(standing_alone(render_markdown(markdown))) == text


def test_a_quoted_article_does_not_look_like_an_old_message():
    assert standing_alone(render_markdown("> Thirty days.")).strip() == "<p>Thirty days.</p>"


def test_an_items_options_stand_apart_from_its_price():
    item = {"name": "Kettle", "options": "finish: steel", "quantity": 1, "price": "$54.00"}
    written = from_parts({"title": "Order", "items": [item]})

    assert written.as_text() == "Order\nKettle (finish: steel) × 1: $54.00"
    assert "Kettle (finish: steel) × 1" in written.as_html()


def test_the_words_come_before_the_order_and_its_buttons_are_left_out(pager, model):
    model.steps += [Step(calls=[("get_order", {"order_number": "A2024"})]), Step("It is **on its way**.")]

    answer = pager.ask("Where is A2024?")

    assert answer.text.startswith("It is on its way.\n\nOrder A2024 · Shipped\nFlask × 1: CN¥199.00\n")
    assert answer.html.startswith("<p>It is <strong>on its way</strong>.</p>")
    for fact in ("CN¥211.00", "YT7700123456", "已揽收 · 深圳"):
        assert fact in answer.text and fact in answer.html
    assert "Where is" not in answer.text and answer.is_automatic


def test_every_part_of_a_plug_ins_card_is_written_and_stays_text():
    card = table_card("<b>Points</b>", [{"Month": "May", "Points": "<i>7"}]) | {
        "kind": "loyalty",
        "description": "Gold",
        "picture": "https://cdn.example/gold.png",
        "hint": "Spend them soon.",
        "facts": [{"label": "Tier", "value": "<img src=x>", "link": {"label": "Tiers", "url": "/help/tiers"}}],
        "orders": [{"number": "A1", "status": {"label": "Paid"}, "total": "$5", "summary": "Mug"}],
        "choices": [{"label": "Redeem"}, {"label": "Keep"}],
        "links": [{"label": "Run", "url": "javascript:run()"}],
    }

    written = from_parts(card)

    assert written.as_text().splitlines() == [
        "<b>Points</b>",
        "Tier: <img src=x>",
        "A1: Paid · $5 · Mug",
        "Gold",
        "- Month: May · Points: <i>7",
        "1. Redeem",
        "2. Keep",
        "Spend them soon.",
        f"Tiers: {SITE}/help/tiers",
    ]
    assert not any(mark in written.as_html() for mark in ("<b>", "<i>", "<img", "cdn.example", "javascript"))


def test_staffs_words_are_not_markdown_and_their_files_go_along(conversation, boss):
    conversation.add_turn(Author.STAFF, "**2** <b>\nleft", staff=boss.user)
    turn = conversation.add_turn(Author.STAFF, "See https://shop.example/a", staff=boss.user)
    label = Attachment.objects.create(conversation=conversation, turn=turn, name="label.pdf")
    Attachment.objects.create(conversation=conversation, turn=conversation.add_turn(Author.CUSTOMER), name="own.pdf")

    answer = everything_in(conversation)

    assert answer.text == "**2** <b>\nleft\n\nSee https://shop.example/a"
    assert answer.html.startswith('<p>**2** &lt;b&gt;<br>left</p><p>See <a href="https://shop.example/a">')
    assert answer.files == [label] and not answer.is_automatic


def test_a_cited_article_and_the_contact_card_are_left_out(conversation):
    links = [{"label": "Returns", "url": "/help/returns"}, {"label": "Return", "url": "/help/return"}]
    conversation.add_turn(Author.ASSISTANT, card={"kind": "sources", "title": "Help", "links": links})
    conversation.add_turn(Author.ASSISTANT, "[Yes](/help/returns)")
    conversation.add_turn(Author.SYSTEM, card=contact_card())

    assert everything_in(conversation).text == f"Yes ( {SITE}/help/returns )\n\nHelp\nReturn: {SITE}/help/return"


def test_only_a_proposal_that_still_stands_is_shown_with_a_link(chat):
    chat.propose("cancel_order", order_number="A2025", reason="First")
    latest = chat.propose("cancel_order", order_number="A2025", reason="Second")
    conversation = Conversation.objects.get()
    translation.activate("en")

    waiting = everything_in(conversation)
    assert "First" not in waiting.text and waiting.text.count("/confirm/") == waiting.html.count("/confirm/") == 1

    chat.decide(latest, "decline")
    declined = everything_in(conversation).text
    assert declined.count("Second") == 1 and "/confirm/" not in declined


def test_an_edited_draft_goes_as_typed_and_an_unsent_turn_is_left_out(conversation, boss):
    conversation.add_turn(Author.SYSTEM, "A file was left out.", unsent=True)
    conversation.add_turn(Author.ASSISTANT, "Soon.")
    draft = ChannelMessage(conversation=conversation, first_seq=1, last_seq=2)
    rewrite(conversation, draft, boss.user, "On *Friday*.")

    assert write_out(draft).text == "On *Friday*."
