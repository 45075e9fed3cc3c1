"""Making a conversation of a mail that was set aside."""

import pytest
from django.contrib.auth.models import Permission

from support_bot.channels.email.inbound import take_in
from support_bot.models import ChannelMessage, Conversation, Turn
from tests.helpers import Staff
from tests.support_bot.channels.email.letters import bounce_of, by_mail, letter, write  # noqa: F401

pytestmark = pytest.mark.usefixtures("by_mail")
MISJUDGED = bytes(letter("My lamp is broken.", Subject="Lamp", Precedence="bulk"))


def set_aside(raw):
    """Returns the address of its button."""
    take_in(raw)
    return f"/admin/set-aside/{ChannelMessage.objects.get().pk}/take-in/"


def pages(staff):
    return staff.client.get("/admin/set-aside/").text + staff.client.get("/admin/set-aside/?robots").text


def test_a_mail_that_is_taken_in_is_answered_and_stays_stored_once(boss):
    button = set_aside(MISJUDGED)
    assert button in pages(boss)
    opened = boss.client.post(button).url
    assert opened == f"/admin/inbox/?open={Conversation.objects.get(customer='lin').pk}"
    assert write(MISJUDGED) and boss.client.post(button).status_code == 404
    assert Turn.objects.get(author="customer").text == "Lamp\n\nMy lamp is broken."
    assert sorted(ChannelMessage.objects.values_list("status", flat=True)) == ["received", "sent"]


def test_an_unreadable_mail_comes_in_with_its_subject_and_original(boss):
    boss.client.post(set_aside(raw := b"From: a@b.example\nSubject: Lamp\nContent-Type: multipart/mixed\n\nBroken"))
    assert (Turn.objects.get().text, ChannelMessage.objects.get(status="received").original.read()) == ("Lamp", raw)


@pytest.mark.parametrize(
    "raw",
    [b"No sender", bytes(letter(sender="no-reply@x.example")), bounce_of(letter())],
    ids=["none", "robot", "bounce"],
)
def test_a_mail_with_nobody_to_answer_cannot_be_taken_in(boss, raw):
    button = set_aside(raw)
    assert button not in pages(boss)
    assert boss.client.post(button).status_code == 404 and "write to them" not in pages(boss)


def test_reading_the_list_is_not_enough():
    reader = Staff("rita", group="")
    reader.user.user_permissions.add(Permission.objects.get(codename="view_channelmessage"))
    assert reader.client.post(set_aside(MISJUDGED)).status_code == 403
