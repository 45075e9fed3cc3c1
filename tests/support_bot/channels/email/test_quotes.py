import pytest

from support_bot.channels.email.mime import Person
from support_bot.channels.email.quotes import new_words
from support_bot.channels.email.sent import Sent


@pytest.fixture(autouse=True)
def shops_name(settings):
    settings.SUPPORT_SHOP_NAME, settings.DEFAULT_FROM_EMAIL = "Shop", "help@shop.example"


ENDINGS = {
    "Gmail": "On Mon, 2 Mar 2026 at 10:00, Shop <help@shop.example> wrote:\n\n> Old\n>\n> words",
    "Gmail, wrapped": "On Mon, Mar 2, 2026 at 10:00 AM The Shop <\nhelp@shop.example>\nwrote:\n\n> Old",
    "Gmail in Chinese": "Shop <help@shop.example> 于2026年3月2日周一 10:00写道：\n\n> 旧的",
    "Apple": "Sent from my iPhone\n\n> On 2 Mar 2026, at 10:00, Shop <help@shop.example> wrote:\n>\n> Old",
    "Apple in Chinese": "发自我的iPhone\n\n> 在 2026年3月2日，10:00，Shop <help@shop.example> 写道：\n>\n> 旧的",
    "Outlook": "Get Outlook for iOS<https://aka.ms/o0ukef>\n________\nFrom: Shop\nSent: Monday\nSubject: Order\n\nOld",
    "Outlook in German": "Von: Shop\nGesendet: Montag\nAn: Lin\nBetreff: AW: Order\n\nAlt",
    "Gmail in German": "Am 02.03.2026 um 10:00 schrieb Shop <help@shop.example>:\n> Alt",
    "Outlook in Chinese": "发件人: Shop <help@shop.example>\n发送时间: 2026年3月2日\n主题: Order\n\n旧的",
    "Outlook from HTML": "---\n\nFrom: Shop\n\nDate: Monday\n\nTo: Lin\n\nSubject: Order\n\nOld",
    "old Outlook": "-----Original Message-----\nFrom: Shop\n\nOld",
    "QQ": "------------------ 原始邮件 ------------------\n发件人: Shop\n\n旧的",
    "QQ in English": '------------------ Original ------------------\nFrom: "Shop"<help@shop.example>;\n\nOld',
    "163": '在 2026-03-02 10:00:00，"Shop" <help@shop.example> 写道：\n\n旧的',
    "163 in English": 'At 2026-03-02 10:00:00, "Shop" <help@shop.example> wrote:\n>Old',
    "163 on a phone": "---- 回复的原邮件 ----\n| 发件人 | Shop |\n旧的",
    "Gmail in Japanese": "2026年3月2日(月) 10:00 Shop <help@shop.example>:\n\n> 古い",
    "Gmail in Finnish": "ma 2. maalisk. 2026 klo 10.00 Shop (help@shop.example) kirjoitti:\n\n> Vanha",
    "Thunderbird in French": "Le 02/03/2026 à 10:00, Shop a écrit :\n> Ancien",
    "Outlook in Polish": "Od: Shop <help@shop.example>\nWysłano: 2 marca 2026 10:00\nDo: Lin\nTemat: Inny\n\nStare",
    "GMX": "Gesendet: 02. März 2026 um 10:00 Uhr\nVon: Shop <help@shop.example>\nAn: Lin\nBetreff: Order\nAlt",
    "Samsung": "-------- Original message --------From: Shop <help@shop.example> Date: 2/3/26 10:00 Subject: Order Old",
    "a signature": "-- \nLin Wei\nBuyer",
    "a signature without the space": "--\nLin Wei\nTel 0123 456",
    "QQ's signature": "林晓\n123456@qq.com\n\n \n\n---原始邮件---\n发件人: Shop\n旧的",
    "163's signature": "| |\n张三\n|\n|\nzs@163.com\n|\n---- 回复的原邮件 ----\n| 发件人 | Shop |\n旧的",
}
SENT = [Sent([words]) for words in ("Old", "Old\nwords", "Alt", "Stare", "旧的")]


@pytest.mark.parametrize("program", ENDINGS)
@pytest.mark.parametrize("known_by", [{"is_reply": True, "subject": "Order"}, {"subject": "[EXTERNAL] AW: Order"}])
def test_what_a_mail_program_adds_is_cut(program, known_by):
    text = f"When will it come?\n\n{ENDINGS[program]}\n"

    assert new_words(text, author=Person("林晓", "123456@qq.com"), sent=SENT, **known_by) == "When will it come?"


@pytest.mark.parametrize("program", ["Gmail", "Gmail, wrapped", "Apple", "old Outlook", "QQ", "163 on a phone"])
def test_a_marked_quote_is_cut_even_where_every_header_is_lost(program):
    text = f"When will it come?\n\n{ENDINGS[program]}\n"
    older = text.replace("\n\n", f"\n\n{ENDINGS['Gmail']}\n\n", 1)

    assert new_words(text if ">" in text else older) == "When will it come?"


@pytest.mark.parametrize("program", ["Outlook from HTML", "163"])
def test_a_first_mail_keeps_what_is_pasted_into_it(program):
    text = f"I got this.\n\n{ENDINGS[program]}\n\nIt never came."

    assert new_words(text) == text


def test_a_first_mail_keeps_what_its_writer_quotes():
    assert "Free returns" in new_words("Your page says:\n> Free returns\nIs that so?")


def test_a_signature_goes_and_the_closing_or_a_postscript_stays():
    signature = "Ann Lee\nHead of Sales, Acme\nTel +1 555\n\nThis e-mail is confidential.\nDo not pass it on."

    assert new_words(f"Hi\n\nBest regards,\n{signature}") == "Hi\n\nBest regards,"
    assert new_words(f"Hi\n-- \n{signature}\n\nPS: cancel A2025") == "Hi\nPS: cancel A2025"


def test_words_above_a_short_attribution_are_no_part_of_it():
    assert "broken" in new_words("On Monday the lamp came, broken.\nYour colleague wrote:\n> Sorry", is_reply=True)


@pytest.mark.parametrize("is_reply", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Please change the size.\nFrom: M\nTo: L\nThanks",
        "请改一下：\n发件人：张三\n收件人：李四",
        "Two things:\n- a lid\n---\nThanks,\nand a cup\n--\nAlso a spoon.",
        "On 2 March your colleague wrote:\nthat it was sent.",
        "Sent from my office on Monday, the parcel is still not there.\nWhy?",
        "Look.\n\n---------- Forwarded message ---------\nFrom: Shop\nSubject: Order\n\nA2024 is paid.",
        "Look.\n\nBegin forwarded message:\n\n> From: Shop\n> A2024 is paid.",
        "-----Original Message-----\nOld\n\nMy answer is down here.",
        "From your contact form.\n\nFrom: Ann <ann@example.org>\nSubject: Lamp\nMessage: A2025 is broken.",
        'Hello,\nOn 3 March at 10:15 your courier wrote:\n"left at door". Please refund A2024.',
        "I got this.\n\nFrom: Shop\nSubject: Shipped\n\nbut it never came.",
        "I got this:\n\nFrom: Shop\nDate: Monday\nSubject: Shipped\n\nbut it never came.",
        "My return\nFrom: Berlin\nSent: 3 March\nWhere is my refund?",
        "Name: Ann Lee\nE-mail: ann@example.org\nDate: 2026-03-02\nOrder: A2024\n\nIt is broken.",
        "See this.\n\nDe: Correos <info@correos.example>\nEnviado: 2/3/2026 10:00\nAsunto: Paquete\n\nPerdido.",
        "Two things\n--\nCancel A2025, and call my phone 555",
        "Where is it?\nThanks,\nAnn Lee\nOrder A2024\nTel 555 0100",
        "Where is it?\nThanks,\nAnn Lee\nTel 555 0100\nAnd cancel the other.",
        "Call me.\nThanks\n555 0100",
        "请寄给\n\n张三\n13800000000",
        "Please cancel the order below.\n\nThanks,\nAnn Lee\n10452",
        "The tracking is below.\nThanks!\nRoyal Mail\n9400 1000 0000 0000 0000 00",
        "Ship it here.\nThank you\nAnn Lee\nOne Market Street\nSan Francisco, CA\n94105",
        "Ship it here.\nThanks,\nAnn Lee\nRose Cottage, Mill Lane\nLittle Milton\nOxfordshire\nTel 01865 123456",
    ],
)
def test_a_customers_own_words_stay(text, is_reply):
    assert new_words(text, is_reply=is_reply) == text


def test_answers_between_and_below_quotes_stay():
    text = "Hi\n-- \nLin\n\nOn 2 Mar at 10:00, Shop wrote:\n> Which size?\nLarge.\n> Colour?\n\nRed."

    assert new_words(text) == "Hi\nLarge.\n\nRed."


@pytest.mark.parametrize("known_by", [{"is_reply": True}, {"subject": "回复：订单"}])
def test_a_reply_needs_no_line_that_says_who_wrote(known_by):
    assert new_words("> Which size?\nLarge.", **known_by) == "Large."


def test_only_the_subject_tells_outlooks_forward_from_its_reply():
    text = f"Look.\n\n{ENDINGS['Outlook in Chinese']}"

    assert new_words(text, subject="FW: Order", sent=SENT) == text
    assert new_words(text, subject="RE: FW: Order", sent=SENT) == "Look."
