"""Replies to a mail that we really sent, with answers typed into its quote."""

import textwrap
from random import Random

import pytest

from support_bot.channels.email.mime import Person
from support_bot.channels.email.quotes import new_words
from support_bot.channels.email.sent import Sent
from support_bot.models import Author, ChannelMessage, Conversation, Proposal, Turn
from tests.standin import Step
from tests.support_bot.channels.email.letters import letter, text_of, write

pytestmark = pytest.mark.usefixtures("by_mail")
SIZE, PLACE = "Which size do you want?", "Where shall we send it?"
OURS = f"Hello Ray,\n\nWe can exchange the shirt. {SIZE} {PLACE}\n\n- Small\n- Large\n\n-- \nShop\nThis is automatic.\n"
HEADINGS = {
    "Outlook": "____\nFrom: Shop <help@shop.example>\nSent: 1/1/2027 10:00 AM\nTo: Ray\nSubject: Re: Shirt\n",
    "in Greek": "Από: Shop <help@shop.example>\nΣτάλθηκε: 1 Ιανουαρίου 2027\nΠρος: Ray\nΘέμα: ΑΠ: Shirt\n",
    "in Korean": "보낸 사람: Shop <help@shop.example>\n\n보낸 날짜: 2027년 1월 1일\n\n제목: Re: Shirt\n",
    "from an alias": "De: Tienda <group@lists.example>\nEnviado el: 1 de enero de 2027\nPara: Ray\nAsunto: Otro\n",
    "QQ": "发件人: Shop <help@shop.example>;\n发送时间: 2027年1月1日\n收件人: Ray\n\n主题: Re: Shirt\n",
    "Yahoo": "On Friday, January 1, 2027, 10:00 AM, Shop <help@shop.example> wrote:\n",
    "wrapped": "El vie, 1 ene 2027 a las 10:00, Shop (<\nhelp@shop.example>) escribió:\n",
    "a bare divider": "-----Oorspronkelijk bericht-----",
    "none": "",
}


def read(text, ours=OURS):
    return new_words(text, subject="RE: Shirt", author=Person("Ray", "ray@example.org"), sent=[Sent([ours])])


def marked(text):
    return textwrap.indent(text, "> ", lambda line: True)


def answered(text):
    return text.replace(SIZE, f"{SIZE} SIZE M, the size I want").replace(PLACE, f"{PLACE}\nWhere I live: 9 New Road")


@pytest.mark.parametrize("heading", HEADINGS)
def test_our_words_are_cut_and_the_answers_among_them_stay(heading):
    ours = OURS.replace("Hello Ray,\n\n", "")
    above = f"See below.\n\n{HEADINGS[heading]}\n"

    assert read(above + ours, ours) == "See below."
    assert read(above + answered(ours) + "Be quick.", ours).split("\n") == (
        ["See below.", "", "SIZE M, the size I want", "Where I live: 9 New Road", "Be quick."]
    )


@pytest.mark.parametrize("seed", range(20))
def test_however_the_quote_is_wrapped(seed):
    chance = Random(seed)
    lines = [textwrap.fill(line, chance.randint(12, 70)) for line in answered(OURS).split("\n")]
    quote = chance.choice([str, marked])("\n".join(lines))

    words = read(f"Hello,\n\n{HEADINGS['Yahoo']}\n{quote}")

    assert " ".join(words.split()) == "Hello, SIZE M, the size I want Where I live: 9 New Road"


@pytest.mark.parametrize(
    ("ours", "quote", "left"),
    [
        ("请问您要哪个尺码？寄到哪里？", "请问您要哪\n个尺码？中码寄到哪里？上海", "中码 上海"),
        ("¿Qué talla quiere? ¿Dónde?", "*¿Qué talla quiere?* La M ¿Dónde? Aquí", "La M Aquí"),
        ("ต้องการไซซ์อะไร?", "ต้องการไซซ์อะไร? กลาง", "กลาง"),
        ("Is that right?", "Is that right? 👍", "👍"),
        ("Refund or exchange?", "Refund or exchange? Refund or exchange? Either.", "Refund or exchange? Either."),
        ("Do you want a refund or a new one?", "Do you want a refund (YES) or a new one?", None),
        ("Choose one:\n- Small\n- Large", "Choose one:\n- Small\n- Large ✓", "- Large ✓"),
        ("1. Which size?\n2. Colour?", "1. Which size? 42\n2. Colour? red", "42\nred"),
        ("See it here ( https://a.example/x ).", "See it here<https://safe.example/?u=x>.", ""),
        ("Which page was it?", "Which page was it? https://b.example/cup", "https://b.example/cup"),
    ],
)
@pytest.mark.parametrize("style", [str, marked])
def test_what_is_added_stays_with_as_much_as_it_needs(ours, quote, left, style):
    assert read(f"{HEADINGS['Yahoo']}\n{style(quote)}", ours) == (quote if left is None else left)


def test_the_end_of_a_quoted_line_that_has_lost_its_mark_is_cut():
    assert read(f"> We can exchange the\nshirt. {SIZE}\nLarge\n> - Small") == "Large"


def test_a_trimmed_quote_is_cut():
    assert read(f"> exchange the shirt\nGood.\n> {SIZE}\nLarge") == "Good.\nLarge"


@pytest.mark.parametrize("text", [f'You ask "{SIZE}" Large.', "Large", "Which size do you want me to return?"])
def test_our_words_stay_where_the_customer_uses_them(text):
    assert read(f"{text}\n\n{HEADINGS['Outlook']}\n{OURS}") == text


def test_the_customers_earlier_mail_is_no_addition():
    earlier = "From: Ray <ray@example.org>\nSent: 2 January 2027\nSubject: Shirt\n\nSomething older."
    text = f"Any news?\n\n{earlier}\n\n{HEADINGS['Outlook']}\n{OURS}\n{earlier}\n\n{HEADINGS['Outlook']}\nOldest."

    assert read(text) == "Any news?"


@pytest.mark.parametrize("heading", ["Outlook", "in Greek", "in Korean", "QQ", "Yahoo"])
def test_answers_stay_in_a_mail_that_the_shop_sent_from_elsewhere(heading):
    write(letter(f"See below.\n\n{HEADINGS[heading]}\n{SIZE} M, PLEASE", Subject="RE: Shirt"))

    assert last_words().endswith(f"\n> {SIZE} M, PLEASE")


def test_such_a_quote_changes_neither_the_language_nor_what_basic_mode_is_asked(settings):
    settings.ANTHROPIC_API_KEY = ""
    quote = f"{HEADINGS['Outlook']}\nThank you for your order. We will tell you when it ships, and you can return it."

    write(letter(f"请取消订单A2025\n\n{quote}", Subject="RE: Shirt"))

    assert (Conversation.objects.get().language, Proposal.objects.get().tool) == ("zh-hans", "cancel_order")


def last_words():
    return Turn.objects.filter(author=Author.CUSTOMER).latest("created_at").text


@pytest.mark.parametrize("kind", ["plain", "html"])
def test_a_proposal_is_cut_though_the_quote_has_ended_it(model, kind):
    model.will_call("cancel_order", order_number="A2025", reason="Wrong size")
    model.will(Step("**Is that right?** Read [our terms](https://shop.example/terms).\n\n1. Confirm\n2. Wait"))
    ours = write(letter("Cancel A2025."))
    quote = text_of(ours, kind)
    reply = letter(Subject=ours["Subject"], In_Reply_To=ours["Message-ID"])
    text = f"Hello,\n\n{HEADINGS['Outlook']}\n"
    if kind == "html":
        text = text.replace("<", "&lt;").replace("\n", "<br>")
    reply.set_content(text + quote.replace("right?", "right? NO, KEEP IT"), subtype=kind)
    model.will(Step("Kept."))

    write(reply)

    assert "Review and confirm" in quote and last_words() == "Hello,\n\nNO, KEEP IT"
    link = next(word for word in text_of(ours).split() if word.startswith("http") and "terms" not in word)
    assert link.split("/", 3)[3] not in str(list(ChannelMessage.objects.values("details")))


@pytest.mark.parametrize(("sender", "is_cut"), [("lin@example.com", True), ("bo@example.com", False)])
def test_only_what_its_sender_was_sent_is_looked_for_even_if_the_ids_are_lost(model, sender, is_cut):
    model.will(Step(SIZE))
    subject = write(letter())["Subject"]
    model.will(Step("Good."))

    write(letter(f"Hello,\n\n{HEADINGS['Outlook']}\n{SIZE} M", sender, Subject=subject))

    assert last_words().endswith("Hello,\n\nM" if is_cut else f"{SIZE} M")


def test_a_garbled_answer_in_a_quote_is_left_to_staff(model):
    model.will(Step(SIZE))
    subject = write(letter())["Subject"]

    write(letter(f"Hello,\n\n{HEADINGS['Outlook']}\n{SIZE} \ufffd\ufffd", Subject=subject))

    assert "cannot be read" in Conversation.objects.get().handoff_summary


def test_a_reply_from_another_address_keeps_its_answers_but_gets_no_account(model):
    model.will(Step(SIZE))
    ours = write(letter())
    model.will(Step("Good."))

    write(letter(f"Hello,\n\n{HEADINGS['Outlook']}\n{SIZE} M", "bo@example.com", In_Reply_To=ours["Message-ID"]))

    assert last_words().endswith("Hello,\n\nM") and not Conversation.objects.get(address="bo@example.com").customer
