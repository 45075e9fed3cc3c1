"""A colleague's remarks, in the forms in which mail programs pass a customer's mail on."""

from textwrap import indent

import pytest

from support_bot.models import ChannelMessage, Conversation, KnownSender
from support_bot.personal_data.conversations import export_conversations
from tests.support_bot.channels.email.letters import LIN, letter, write

pytestmark = pytest.mark.usefixtures("by_mail")
KAI, ASKED = "kai@shop.example", "Where is it?"
OUTLOOK = f"From: Lin <{LIN}>\nSent: Monday, March 2, 2026 10:00 AM\nTo: Kai <{KAI}>\nSubject: Parcel\n\n{ASKED}"
WROTE = f"On Mon, Mar 2, 2026 at 10:00 AM Lin <{LIN}> wrote:"


def quoted(text):
    return indent(text, "> ", lambda line: True)


def turn_of(text, **headers):
    write(letter(text, sender=KAI, **headers))
    return Conversation.objects.get(customer="lin").turns.first().text


def assert_only_staff_have_the_remarks():
    assert "pest" in ChannelMessage.objects.get().details["remarks"]
    (exported,) = export_conversations(Conversation.objects.get().customer)
    assert "pest" not in str(exported) and exported["channel_messages"][0]["base64"] is None


PASSED_ON = {
    "Gmail's reply": ("Re: Parcel", f"{WROTE}\n\n> {ASKED}"),
    "Gmail's reply in Chinese": ("Re: Parcel", f"Lin <{LIN}> 于2026年3月2日周一 10:00写道：\n\n> {ASKED}"),
    "a reply to a forward": (
        "Re: Fwd: Parcel",
        "On 3/2/26 11:00, Mo wrote:\n" + quoted(f"A pest indeed.\n\n{OUTLOOK}") + "\n\nA real pest.",
    ),
    "Outlook's reply": ("RE: Parcel", f"________________\n{OUTLOOK}"),
    "Outlook with a new subject": ("Can you take this?", OUTLOOK),
    "Outlook in Italian": ("I: Parcel", f"Da: Lin <{LIN}>\nInviato: 2 marzo 2026 10:00\nOggetto: Parcel\n\n{ASKED}"),
    "Apple's reply": ("Re: Parcel", quoted(f"{WROTE}\n\n{ASKED}")),
    "Apple's forward with words below": ("Fwd: Parcel", f"Begin forwarded message:\n\n{quoted(OUTLOOK)}\n\nA pest."),
    "Thunderbird in Japanese": (
        "Fwd: Parcel",
        f"件名: \tParcel\n日付: \tMon, 2 Mar 2026 10:00:00 +0100\n送信者: \tLin <{LIN}>\n宛先: \t{KAI}\n\n{ASKED}",
    ),
    "Thunderbird's reply between the lines": (
        "Re: Parcel",
        f"She is {LIN}.\n\nOn 3/2/26 10:00, Lin wrote:\n> Hello\n\nThat pest again.\n\n> {ASKED}",
    ),
    "QQ's padded line": ("转发：Parcel", f'发件人:{" " * 400}"林" <{LIN}&gt;;\n主题:&nbsp;Parcel\n\n{ASKED}'),
    "Foxmail's reply": ("回复: Parcel", f"发件人： {LIN}\n发送时间： 2026-03-02 10:00\n主题： Parcel\n{ASKED}"),
    "a dated remark": (
        "Fwd: Parcel",
        f"She rang on 2026-03-01 at 10:00:\nA pest.\n\nFrom: Lin\nSubject: Parcel\n\n{ASKED}\n{LIN}",
    ),
}


@pytest.mark.parametrize("form", PASSED_ON)
def test_the_turn_has_the_customers_words_and_none_of_the_colleagues(form):
    subject, below = PASSED_ON[form]
    assert ASKED in turn_of(f"A pest.\n\n{below}", Subject=subject)
    assert_only_staff_have_the_remarks()


def test_what_the_customer_wrote_below_a_quote_of_their_own_stays():
    forwarded = OUTLOOK.replace(ASKED, f"> It has shipped.\n\n{ASKED}")
    assert ASKED in turn_of(f"A pest.\n\n{forwarded}", Subject="FW: Parcel")


def test_a_known_colleagues_note_about_a_customer_is_for_staff():
    KnownSender.objects.create(address=KAI, kind=KnownSender.Kind.COLLEAGUE)
    assert turn_of(f"{LIN} rang. A pest.", Subject="A call") == "A call"
    assert_only_staff_have_the_remarks()


@pytest.mark.parametrize("subject", ["Re: Parcel", "FW: Parcel"])
def test_what_a_colleague_has_sent_the_customer_is_no_remark(subject):
    KnownSender.objects.create(address=KAI, kind=KnownSender.Kind.COLLEAGUE)
    assert "It has shipped." in turn_of(f"It has shipped.\n\n{OUTLOOK}", Subject=subject, To=LIN)


def test_a_mail_that_a_customer_pastes_into_a_form_makes_no_remark_of_their_words():
    assert "Please cancel." in turn_of(f"Please cancel.\n\n{OUTLOOK}", Subject="Contact", Reply_To=LIN)
