"""Links and chats that were open at the upgrade."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from support_bot.models import Conversation, Proposal

BEFORE = [("orders", "0004_connected_shop"), ("support_bot", "0005_desk_and_channels")]


@pytest.fixture
def before(transactional_db):
    MigrationExecutor(connection).migrate(BEFORE)
    yield MigrationExecutor(connection).loader.project_state(BEFORE).apps.get_model
    call_command("migrate", verbosity=0)


def test_an_open_link_is_dated_and_mail_leaves_a_visitors_page(before):
    conversations = before("support_bot.Conversation").objects
    thread = conversations.create(customer=before("orders.Customer").objects.create(id="lin"), began_on_web=False)
    proposal = thread.actions.create(input={}, terms={}, expires_at=timezone.now())
    thread.turns.create(seq=2, action=proposal)
    sent = thread.channel_messages.create(external_id="a", status="sent", first_seq=2, last_seq=3)
    visitor = before("support_bot.Visitor").objects.create()
    joined, untouched = conversations.create(visitor=visitor, last_seq=4), conversations.create(visitor=visitor)
    joined.channel_messages.create(external_id="b", status="received", channel="email", address="lin@example.com")
    call_command("migrate", verbosity=0)

    assert Proposal.objects.get().link_sent_at == sent.created_at
    assert Conversation.objects.get(began_on_web=True).pk == untouched.pk
    joined = Conversation.objects.get(pk=joined.pk)
    assert (joined.channel, joined.address, joined.relayed_seq) == ("email", "lin@example.com", 4)
