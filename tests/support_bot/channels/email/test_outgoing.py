import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.core.files.uploadedfile import SimpleUploadedFile

from orders.common.settings import GUARDED_SMTP
from support_bot.channels.sending import send_draft
from support_bot.mail import mail
from support_bot.models import ChannelMessage, Conversation
from tests.helpers import deliver_all
from tests.standin import Step
from tests.support_bot.channels.email.letters import LIN, let_time_pass, letter, sent_to, text_of, write

pytestmark = pytest.mark.usefixtures("by_mail")
KIM = "kim@example.org"


class Server:
    """Each command or address in `refusals` is refused once."""

    def __init__(self):
        self.refusals, self.offered = {}, []

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.pop(address, None) or self.refusals.pop("RCPT", "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.offered.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return self.refusals.pop("DATA", "250 OK")


@pytest.fixture
def smtp(settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings.EMAIL_BACKEND = GUARDED_SMTP
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    controller = Controller(Server(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    yield controller.handler
    controller.stop()


def answer_row():
    return ChannelMessage.objects.exclude(status="received").get()


def test_an_answer_is_one_signed_mail_in_the_thread(smtp, model, settings):
    settings.SUPPORT_SHOP_NAME = "Tom & Jerry, 茶"
    model.will(Step("It is **on its way**. 已发货。"))
    write(first := letter(Subject="回复：保温杯", References="<a@example.com>", Cc="friend@example.com"))
    [(recipients, answer)] = smtp.offered
    assert (recipients, answer["Subject"], answer["Auto-Submitted"]) == ([LIN], "Re: 保温杯", "auto-replied")
    assert answer["From"] == '"Tom & Jerry, 茶" <help@shop.example>'
    assert answer["In-Reply-To"] == first["Message-ID"]
    assert answer["References"].split() == ["<a@example.com>", first["Message-ID"]]
    assert answer["X-Auto-Response-Suppress"] == "All"
    assert "It is on its way. 已发货。\r\n\r\n-- \r\nTom & Jerry, 茶" in text_of(answer)
    assert "on its way</strong>" in text_of(answer, "html") and "Tom &amp; Jerry" in text_of(answer, "html")


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
def test_a_refusal_for_good_is_not_tried_again(smtp, command):
    smtp.refusals[command] = "550 No such user"
    write(letter())
    assert (answer_row().status, answer_row().reason.removeprefix(f"{LIN}: ")) == ("failed", "550 No such user")


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
def test_a_refusal_for_now_is_tried_again_under_the_same_id(smtp, command):
    smtp.refusals[command] = "451 Later"
    write(letter())
    assert answer_row().status == "queued"
    deliver_all()
    assert answer_row().status == "sent"
    assert len({answer["Message-ID"] for _to, answer in smtp.offered}) == 1


def reply_with_a_copy(smtp, boss, refusals):
    write(letter(Cc=KIM))
    smtp.refusals, smtp.offered = refusals, []
    boss.act(Conversation.objects.get(), "reply", text="For both", cc=[KIM])
    let_time_pass()
    return ChannelMessage.objects.latest("pk")


@pytest.mark.parametrize("refused", [LIN, KIM])
def test_a_mail_with_a_copy_does_not_count_as_sent_if_either_address_is_refused(smtp, boss, refused):
    reply = reply_with_a_copy(smtp, boss, {refused: "550 No such user"})
    assert (reply.status, reply.reason) == ("failed", f"{refused}: 550 No such user")
    assert [recipients for recipients, _mail in smtp.offered] == [[boss.user.email]]
    assert Conversation.objects.get().flagged


def test_a_customer_who_is_refused_for_now_gets_the_mail_later_and_the_copy_goes_once(smtp, boss):
    reply_with_a_copy(smtp, boss, {LIN: "451 Later"})
    deliver_all()
    assert [recipients for recipients, _mail in smtp.offered] == [[LIN, KIM]]


def test_one_refused_colleague_keeps_no_notice_from_the_others(smtp):
    smtp.refusals[KIM] = "550 No such user"
    mail("Someone is waiting", [], [KIM, "kai@shop.example"])
    assert len(smtp.offered) == 1


def test_with_no_mail_server_nothing_counts_as_sent(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    write(letter())
    assert answer_row().status == "failed" and "EMAIL_URL" in answer_row().reason


def test_a_draft_waits_and_is_not_automatic_once_sent(settings, boss):
    settings.SUPPORT_MAIL_REPLIES = "draft"
    assert not write(letter())
    send_draft(answer_row(), boss.user)
    let_time_pass()
    [answer] = sent_to()
    assert "Auto-Submitted" not in answer and "automatic" not in text_of(answer)


def test_someone_who_is_in_the_queue_is_not_told_to_ask_for_a_person(model):
    assert "ask for one" in text_of(write(letter()))
    model.will(Step(calls=[("hand_off", {})]), Step("Passing you on."))
    text = text_of(write(letter("A person, please")))
    assert "in the queue" in text and text.endswith("This is an automatic answer.\n")


def test_staffs_files_are_attached(boss):
    write(letter())
    conversation, label = Conversation.objects.get(), SimpleUploadedFile("退货单.pdf", b"%PDF-1.4 label")
    upload = boss.client.post(f"{boss.INBOX}{conversation.pk}/files/", {"file": label}).json()
    boss.act(conversation, "reply", text="Your label.", attachments=[upload["id"]])
    let_time_pass()
    [file] = sent_to()[-1].iter_attachments()
    assert (file.get_filename(), file.get_content()) == ("退货单.pdf", b"%PDF-1.4 label")


def test_a_subject_stays_in_its_header():
    answer = write(b"From: lin@example.com\nSubject: =?utf-8?q?Hi=0D=0ABcc:_x@example.net?=\n\nHello")
    assert (answer["Subject"], answer["Bcc"]) == ("Re: Hi Bcc: x@example.net", None)


def test_a_mail_with_no_subject_or_id_is_answered():
    answer = write(letter(Subject=None, Message_ID=None))
    assert (answer["Subject"], answer["In-Reply-To"]) == ("Re: Your message to Juniper Home", None)


def test_a_long_thread_keeps_its_first_and_latest_references():
    ids = [f"<{number}@example.com>" for number in range(40)]
    answer = write(letter(References=" ".join(ids[:-1]), Message_ID=ids[-1]))
    assert answer["References"].split() == [ids[0], *ids[-20:]]
