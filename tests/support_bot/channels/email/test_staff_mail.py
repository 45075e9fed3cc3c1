"""Staff are e-mailed about drafts, and about answers that have not arrived."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders import outbox
from support_bot.channels.email.inbound import take_in
from support_bot.channels.sending import collect_answers
from support_bot.models import ChannelMessage, Conversation
from tests.helpers import work
from tests.support_bot.channels.email.letters import bounce_of, let_time_pass, letter, sent_to, text_of, write

TEAM = "team@shop.example"


@pytest.fixture(autouse=True)
def team(by_mail, settings):
    settings.SUPPORT_STAFF_EMAILS, settings.SUPPORT_MAIL_REPLIES = [TEAM], "draft"


def draft(subject):
    take_in(bytes(letter(Subject=subject)))
    work()
    collect_answers()


def test_the_first_draft_is_mailed_at_once_and_the_next_ones_together_later():
    draft("Lamp")
    outbox.deliver(outbox.due_deliveries().get().pk)
    assert "Lamp" in text_of(sent_to(TEAM)[0])

    draft("Mug")
    draft("Kettle")
    assert outbox.KINDS["drafts"].pending("").get().due_at > timezone.now() + timedelta(minutes=14)
    let_time_pass()
    [_first, second] = sent_to(TEAM)
    assert all(words in text_of(second) for words in ("Mug", "Kettle", "in all: 3", "/admin/inbox/"))


def test_a_draft_that_has_been_dealt_with_is_not_mailed(boss):
    draft("Lamp")
    boss.act(Conversation.objects.get(), "discard_draft", message=ChannelMessage.objects.get(status="draft").pk)
    let_time_pass()
    assert not sent_to(TEAM)


def test_a_handoff_makes_one_mail_although_its_notice_is_a_draft(model):
    model.will_call("hand_off", summary="Help")
    write(letter())
    [alert] = sent_to(TEAM)
    assert "waiting for a person" in alert["Subject"]


def test_an_answer_that_comes_back_is_mailed(settings):
    settings.SUPPORT_MAIL_REPLIES = "send"
    take_in(bounce_of(write(letter(Subject="Lamp"))))
    let_time_pass()
    [alert] = sent_to(TEAM)
    assert "has not reached" in alert["Subject"]
    assert "Lamp" in text_of(alert)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_a_colleagues_reply_is_set_aside(model, settings, language):
    settings.LANGUAGE_CODE = language
    model.will_call("hand_off", summary="Help")
    alert = write(letter(), answered_at=TEAM)
    write(letter("I will take it.", "ann@shop.example", Subject=f"Re: {alert['Subject']}"))
    assert Conversation.objects.count() == 1
    assert ChannelMessage.objects.get(status="set_aside").address == "ann@shop.example"
