"""Conversations that were open at the upgrade from the second format."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from support_bot.models import Conversation, ModelMessage, Proposal, ToolCall, Turn

BEFORE = [("orders", "0004_connected_shop"), ("support_bot", "0005_desk_and_channels")]


@pytest.fixture
def before(transactional_db):
    MigrationExecutor(connection).migrate(BEFORE)
    yield MigrationExecutor(connection).loader.project_state(BEFORE).apps.get_model
    call_command("migrate", verbosity=0)


def test_links_are_dated_kinds_are_read_and_mail_leaves_a_visitors_page(before):
    """These share a test because migrating down and up again takes seconds."""
    conversations = before("support_bot.Conversation").objects
    thread = conversations.create(customer=before("orders.Customer").objects.create(id="lin"), began_on_web=False)
    proposal = thread.actions.create(input={}, terms={}, expires_at=timezone.now())
    thread.turns.create(seq=2, action=proposal)
    sent = thread.channel_messages.create(external_id="a", status="sent", first_seq=2, last_seq=3)
    visitor = before("support_bot.Visitor").objects.create()
    joined, untouched = conversations.create(visitor=visitor, last_seq=4), conversations.create(visitor=visitor)
    joined.channel_messages.create(external_id="b", status="received", channel="email", address="lin@example.com")
    for seq, flag in enumerate(["19.99", "“It is cancelled.” The model kept to this."], 3):
        thread.turns.create(seq=seq, flag=flag)
    for result in ('{"passages": []}', '{"passages": [{}]}'):
        thread.toolcall_set.create(tool="search_help", result=result, seq=1, duration_ms=1, is_error=False)
    thread.model_messages.create(history=1, fingerprint="old", first_seq=1, read_seq=1)
    call_command("migrate", verbosity=0)

    assert list(Turn.objects.values_list("flag_kind", flat=True)) == ["", "numbers", "false_claim"]
    assert list(ToolCall.objects.order_by("pk").values_list("found_nothing", flat=True)) == [True, False]
    assert ModelMessage.objects.get().fingerprint == ""
    assert Proposal.objects.get().link_sent_at == sent.created_at
    assert Conversation.objects.get(began_on_web=True).pk == untouched.pk
    joined = Conversation.objects.get(pk=joined.pk)
    assert (joined.channel, joined.address, joined.relayed_seq) == ("email", "lin@example.com", 4)
