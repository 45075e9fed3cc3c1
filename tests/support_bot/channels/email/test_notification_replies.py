"""A reply to "We have answered you" goes on with that chat."""

import pytest
from django.test import Client

from support_bot.channels.email.inbound import take_in
from support_bot.models import ChannelMessage, Conversation
from tests.helpers import Chat
from tests.support_bot.channels.email.letters import LIN, bounce_of, let_time_pass, letter, sent_to, text_of, write

pytestmark = pytest.mark.usefixtures("by_mail")


def answered(chat, boss):
    chat.post("handoff")
    boss.act(chat, "reply", text="Which colour?")
    let_time_pass()
    return sent_to()[-1]


@pytest.fixture
def visitor(shop, client):
    chat = Chat(client=Client(headers={"Authorization": f"Bearer {client.post('/api/v1/visitors').json()['token']}"}))
    chat.post("contact", {"email": LIN})
    return chat


@pytest.mark.parametrize("by", ["id", "subject"])
def test_a_reply_continues_the_chat_and_is_answered_by_mail(chat, boss, by):
    notice = answered(chat, boss)
    assert "You can reply to this e-mail" in text_of(notice)
    headers = {"In_Reply_To": notice["Message-ID"]} if by == "id" else {"Subject": f"Re: {notice['Subject']}"}
    write(reply := letter("Green", **headers))
    assert chat.said("customer") == ["Green"]
    boss.act(chat, "reply", text="Green it is.")
    let_time_pass()
    assert [each["In-Reply-To"] for each in sent_to()] == [None, reply["Message-ID"]]


def test_answers_on_either_side_of_the_reply_are_each_mailed_once(chat, boss):
    notice = answered(chat, boss)
    boss.act(chat, "reply", text="Before")
    take_in(bytes(letter("Green", In_Reply_To=notice["Message-ID"])))
    boss.act(chat, "reply", text="After")
    let_time_pass()
    words = "".join(map(text_of, sent_to()))
    assert (words.count("Before"), words.count("After")) == (1, 1)


def test_a_reply_from_another_address_does_not(chat, boss):
    write(letter("Green", "omar@example.com", In_Reply_To=answered(chat, boss)["Message-ID"]))
    assert not chat.said("customer")


def test_a_visitors_chat_stays_the_visitors(visitor, boss):
    write(letter("Green", In_Reply_To=answered(visitor, boss)["Message-ID"]))
    assert visitor.said("customer") == ["Green"]
    assert Conversation.objects.get().customer is None


def test_an_address_that_the_visitor_has_corrected_is_shut_out(visitor, boss):
    notice = answered(visitor, boss)
    visitor.post("contact", {"email": "lyn@example.com"})
    write(letter("Who is this?", In_Reply_To=notice["Message-ID"]))
    assert not visitor.said("customer")


def test_its_bounce_shows_on_the_chat(chat, boss):
    take_in(bounce_of(answered(chat, boss)))
    assert str(ChannelMessage.objects.get(status="failed").conversation_id) == chat.id


def test_no_reply_is_invited_where_none_would_be_read(chat, boss, settings):
    settings.SUPPORT_INBOUND_MAIL_KEY = ""
    assert "You can reply" not in text_of(answered(chat, boss))
