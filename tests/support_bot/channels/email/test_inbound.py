import pytest

from orders.models import Customer
from support_bot.channels.base import CHANNELS
from support_bot.channels.email.inbound import take_in
from support_bot.desk import set_aside
from support_bot.mail import mail
from support_bot.models import ChannelMessage, Conversation
from support_bot.personal_data.conversations import set_aside_from
from tests.support_bot.channels.email.letters import bounce_of, let_time_pass, letter, sent_to, write

pytestmark = pytest.mark.usefixtures("by_mail")


def test_a_known_address_is_that_customer_and_a_repeat_is_answered_once():
    write(first := letter(sender="Lin <LIN@example.com>"))
    write(first)
    assert (Conversation.objects.get().customer_id, len(sent_to())) == ("lin", 1)


def test_a_customer_whose_sign_in_is_switched_off_is_a_visitor(django_user_model):
    Customer.objects.filter(pk="lin").update(user=django_user_model.objects.create_user("lin", is_active=False))
    write(letter())
    assert Conversation.objects.get().customer is None


@pytest.mark.parametrize(
    ("raw", "sender"),
    [(b"\xff\x00 no mail", ""), (b"From: a@b.example\nContent-Type: multipart/mixed\n\n", "a@b.example")],
)
def test_an_unreadable_mail_is_set_aside_once(raw, sender):
    take_in(raw)
    take_in(raw)
    kept = ChannelMessage.objects.get()
    assert (kept.status, kept.address, kept.details, kept.original.read()) == ("set_aside", sender, {}, raw)


def test_a_robot_is_kept_but_not_answered():
    assert not write(letter(Auto_Submitted="auto-replied"))
    kept = ChannelMessage.objects.get()
    assert (kept.status, kept.conversation, bool(kept.original)) == ("set_aside", None, True)
    assert "Auto-Submitted" in kept.details["robot"]


@pytest.mark.parametrize("mark", [{"Precedence": "bulk"}, {"Auto_Submitted": "auto-generated"}])
def test_a_form_with_a_robots_mark_is_not_answered_but_needs_a_look(mark):
    assert not write(letter(sender="no-reply@forms.example", Reply_To="lin@example.com", **mark))
    write(letter(sender="no-reply@brand.example", Reply_To="list@lists.example", List_Id="<lists.example>", **mark))
    assert [kept.address for kept in set_aside.to_look_at()] == ["lin@example.com"]


def test_erasure_finds_a_bounce_that_matches_no_mail():
    take_in(bounce_of(letter()))
    kept = set_aside_from(Customer.objects.get(pk="lin")).get()
    assert ("550 No such user" in kept.reason, bool(kept.original)) == (True, False)


@pytest.mark.parametrize(
    ("subject", "is_unreadable"), [("Re: Cancel order A2025", True), ("Cancel order A2025", False)]
)
def test_a_reply_without_words_does_not_ask_its_subject_again(subject, is_unreadable):
    write(letter(Subject="Cancel order A2025"))
    write(letter("", Subject=subject))
    assert Conversation.objects.get().turns.filter(author="customer").last().unreadable == is_unreadable


@pytest.mark.parametrize(("action", "asked_from"), [("close", "Mug?"), ("discard_draft", "Mug?"), (None, "Lamp")])
def test_a_new_draft_answers_the_questions_that_staff_have_not_dealt_with(boss, settings, action, asked_from):
    settings.SUPPORT_MAIL_REPLIES = "draft"
    write(letter("", Subject="Lamp"))
    conversation = Conversation.objects.get()
    if action:
        draft = ChannelMessage.objects.get(status="draft")
        assert boss.act(conversation, action, message=draft.pk, seen_seq=conversation.last_seq).status_code == 200
        let_time_pass()
    write(letter("Mug?", Subject="Re: Lamp"))
    write(letter("Kettle?", Subject="Re: Lamp"))
    assert conversation.turns.get(seq=conversation.runs.latest("pk").first_seq).text == asked_from


def test_a_burst_from_one_sender_gets_ten_answers(model):
    for _ in range(12):
        take_in(bytes(letter()))
    let_time_pass()
    assert (len(sent_to()), len(model.requests), Conversation.objects.count()) == (10, 10, 12)


@pytest.mark.parametrize("lost", ["Message-ID", "X-Support-Id"])
def test_a_bounce_shows_on_its_conversation_once(lost):
    answer = write(letter())
    del answer[lost]
    take_in(bounce_of(answer))
    failed = Conversation.objects.get(flagged=True).channel_messages.get(status="failed")
    assert "550 No such user" in failed.reason
    Conversation.objects.update(flagged=False)
    write(bounce_of(answer))
    assert (Conversation.objects.get().flagged, len(sent_to())) == (False, 1)


def test_a_bounce_of_a_mail_that_we_did_not_send_marks_nothing():
    write(first := letter(Message_ID="<mine>"))
    take_in(bounce_of(first))
    assert sorted(ChannelMessage.objects.values_list("status", flat=True)) == ["received", "sent", "set_aside"]


@pytest.mark.parametrize("wrap", [bytes, bounce_of])
def test_our_own_mail_starts_no_loop_and_shows_staff_no_secret(wrap):
    mail("Your sign-in code", ["12345678"], ["lin@example.com"])
    [ours] = sent_to()
    ours.replace_header("From", "relay@elsewhere.example")
    take_in(wrap(ours))
    kept = ChannelMessage.objects.get()
    assert (kept.status, bool(kept.original)) == ("set_aside", False)


def test_doctor_finds_mail_that_cannot_be_answered(settings):
    def levels():
        return [finding.level for finding in CHANNELS["email"].diagnose()]

    assert levels() == ["ok"]
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    settings.DEFAULT_FROM_EMAIL, settings.SUPPORT_INBOUND_MAIL_KEY = "support@localhost", "short"
    assert levels() == ["error", "warning", "warning"]
    settings.SUPPORT_INBOUND_MAIL_KEY = ""
    assert levels() == []
