import json
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone

from orders.models import Customer, Delivery
from support_bot.chat.conversations import add_message
from support_bot.desk import figures
from support_bot.identity.visitors import claim_conversations
from support_bot.models import BlockedSender, Conversation, Mode, Run, Visitor
from support_bot.personal_data.erasure import erase_customer
from support_bot.personal_data.export import export_customer
from tests.helpers import Chat, Staff, work
from tests.support_bot.channels.email.letters import letter, write
from tests.support_bot.channels.pager import pager  # noqa: F401

NOTICE = "We cannot answer in this chat. If you need help, please contact the shop another way."
BLOCKS = "/admin/support_bot/blockedsender/"


def rows(staff, view, **query):
    return [str(row.pk) for row in staff.client.get(Staff.INBOX, {"view": view, **query}).context["conversations"]]


def test_spam_leaves_the_queue_and_the_dashboard_until_it_is_brought_back(chat, boss):
    chat.say("Cheap watches")
    chat.post("handoff")
    assert figures.add_up(timezone.localdate())["conversations"] == 1

    boss.act(chat, "spam")
    today = figures.add_up(timezone.localdate())
    assert (today["conversations"], today["review"]["reasons"], today["team"]["never_answered"]) == (0, {}, 0)
    assert [rows(boss, view) for view in ("waiting", "all", "spam")] == [[], [], [chat.id]]
    assert rows(boss, "all", q="watches") == [chat.id]

    assert chat.say("Still cheap") == NOTICE
    assert Run.objects.count() == 1
    boss.act(chat, "not_spam")
    assert [rows(boss, view) for view in ("waiting", "spam")] == [[chat.id], []]


def test_marking_spam_ends_the_answer_under_way(chat, boss, model):
    chat.send("Cheap watches")
    boss.act(chat, "spam")
    work()
    assert (chat.said(), model.requests) == ([], [])


def test_a_blocked_customer_is_told_so_and_reaches_neither_model_nor_staff(chat, boss, model):
    also_waiting, someone_else = Chat(), Chat("emma")
    for each in (chat, also_waiting, someone_else):
        each.post("handoff")
    boss.act(chat, "block")
    later, quiet = Chat(), Chat()
    assert later.say("Let me in") == NOTICE
    for button in ("handoff", "urgent", "resume", "tasks"):
        assert NOTICE in quiet.post(button).content.decode()
    assert (model.requests, rows(boss, "waiting")) == ([], [someone_else.id])

    boss.act(chat, "unblock")
    assert set(rows(boss, "waiting")) == {chat.id, also_waiting.id, later.id, someone_else.id}
    assert not BlockedSender.objects.exists()


@pytest.fixture
def blocked(pager, boss):
    pager.ask("Hello")
    boss.act(Conversation.objects.get(), "block")
    return Conversation.objects.get()


def test_a_blocked_address_is_kept_and_sent_nothing_and_its_account_can_still_chat(blocked, pager, model):
    Delivery.objects.all().delete()
    pager.hear("Where is my order?")
    assert (pager.flush(), model.requests, Delivery.objects.count()) == ([], [], 0)
    assert blocked.turns.last().text == "Where is my order?"
    Chat().send("Hello")
    assert Run.objects.filter(finished_at=None).count() == 1


def test_an_agent_unblocks_from_the_list_and_a_reader_cannot(blocked):
    agent, reader = Staff("al"), Staff("rita", None)
    reader.user.user_permissions.set(agent.user.groups.get().permissions.filter(codename__startswith="view_"))
    unblock = {"action": "unblock", "_selected_action": BlockedSender.objects.get().pk}
    assert "lin@example.com" in reader.client.get(BLOCKS).text
    reader.client.post(BLOCKS, unblock)
    assert [reader.act(blocked, act).status_code for act in ("unblock", "not_spam", "block", "spam")] == [403] * 4
    assert BlockedSender.objects.exists()
    agent.client.post(BLOCKS, unblock)
    assert Conversation.objects.get().mode == Mode.STAFF
    assert not BlockedSender.objects.exists()


def test_a_block_is_exported_and_erased_with_its_customer(blocked, boss):
    chat = Chat()
    chat.say("Hello")
    boss.act(chat, "block")
    lin = Customer.objects.get(pk="lin")
    assert [row["channel"] for row in json.loads(export_customer(lin))["blocks"]] == ["pager", "web"]
    erase_customer(lin)
    assert not BlockedSender.objects.exists()


@pytest.mark.usefixtures("by_mail")
def test_the_address_of_the_shops_form_cannot_be_blocked(boss):
    write(letter("Buy pills", "wordpress@shop.example"))
    assert "Mark it as spam instead" in boss.act(Conversation.objects.get(), "block").json()["detail"]
    assert not BlockedSender.objects.exists()


def test_a_blocked_customer_who_signs_in_halfway_gets_no_further_answer(chat, boss, model):
    chat.post("handoff")
    boss.act(chat, "block")
    as_visitor = Conversation.objects.create(visitor=Visitor.objects.create(), language="en")
    with transaction.atomic():
        add_message(as_visitor.lock(), "Where is my order?", uuid4(), [])
    lin = Customer.objects.get(pk="lin")
    claim_conversations(visitor=as_visitor.identity, customer=lin, written_here=[as_visitor.pk])
    work()
    assert (model.requests, as_visitor.turns.last().text) == ([], NOTICE)
