import pytest

from support_bot.channels.email.quotes import new_words

ENDINGS = {
    "Gmail": "On Mon, 2 Mar 2026 at 10:00, Shop <help@shop.example> wrote:\n\n> Old\n>\n> words",
    "Gmail, wrapped": "On Mon, Mar 2, 2026 at 10:00 AM The Shop <\nhelp@shop.example>\nwrote:\n\n> Old",
    "Gmail in Chinese": "Shop <help@shop.example> 于2026年3月2日周一 10:00写道：\n\n> 旧的",
    "Apple": "Sent from my iPhone\n\n> On 2 Mar 2026, at 10:00, Shop <help@shop.example> wrote:\n>\n> Old",
    "Apple in Chinese": "发自我的iPhone\n\n> 在 2026年3月2日，10:00，Shop <help@shop.example> 写道：\n>\n> 旧的",
    "Outlook": "Get Outlook for iOS<https://aka.ms/o0ukef>\n________\nFrom: Shop\nSent: Monday\nTo: Lin\n\nOld",
    "Outlook in Chinese": "发件人: Shop <help@shop.example>\n发送时间: 2026年3月2日\n主题: 订单\n\n旧的",
    "Outlook from HTML": "---\n\nFrom: Shop\n\nDate: Monday\n\nTo: Lin\n\nSubject: Order\n\nOld",
    "old Outlook": "-----Original Message-----\nOld",
    "QQ": "------------------ 原始邮件 ------------------\n发件人: Shop\n\n旧的",
    "QQ in English": "------------------ Original ------------------\nOld",
    "163": '在 2026-03-02 10:00:00，"Shop" <help@shop.example> 写道：\n\n旧的',
    "163 in English": 'At 2026-03-02 10:00:00, "Shop" <help@shop.example> wrote:\n>Old',
    "163 on a phone": "---- 回复的原邮件 ----\n| 发件人 | Shop |\n旧的",
    "no time or address": "On Monday, the shop wrote:\n> Old",
    "a signature": "-- \nLin Wei\nBuyer",
    "a signature without the space": "--\nLin Wei\nTel 0123 456",
}


@pytest.mark.parametrize("program", ENDINGS)
def test_what_a_mail_program_adds_is_cut(program):
    assert new_words(f"When will it come?\n\n{ENDINGS[program]}\n") == "When will it come?"


@pytest.mark.parametrize(
    "text",
    [
        "Please change the size.\nFrom: M\nTo: L\nThanks",
        "请改一下：\n发件人：张三\n收件人：李四",
        "Two things:\n- a lid\n---\nThanks,\nand a cup\n--\nAlso a spoon.",
        "On 2 March your colleague wrote:\nthat it was sent.",
        "Sent from my office on Monday, the parcel is still not there.\nWhy?",
        "Your page says:\n> Free returns\nIs that so?",
        "Look.\n\n---------- Forwarded message ---------\nFrom: Shop\nSubject: Order\n\nA2024 is paid.",
        "Look.\n\nBegin forwarded message:\n\n> From: Shop\n> A2024 is paid.",
        "-----Original Message-----\nOld\n\nMy answer is down here.",
    ],
)
def test_a_customers_own_words_stay(text):
    assert new_words(text) == text


def test_answers_between_and_below_quotes_stay():
    text = "Hi\n-- \nLin\n\nOn 2 Mar at 10:00, Shop wrote:\n> Which size?\nLarge.\n> Colour?\n\nRed."

    assert new_words(text) == "Hi\nLarge.\n\nRed."


@pytest.mark.parametrize("known_by", [{"is_reply": True}, {"subject": "回复：订单"}])
def test_a_reply_needs_no_line_that_says_who_wrote(known_by):
    assert new_words("> Which size?\nLarge.", **known_by) == "Large."


def test_only_the_subject_tells_outlooks_forward_from_its_reply():
    text = f"Look.\n\n{ENDINGS['Outlook in Chinese']}"

    assert (new_words(text, subject="FW: 订单"), new_words(text, subject="RE: FW: 订单")) == (text, "Look.")
