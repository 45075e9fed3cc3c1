import io
import json
from base64 import b64decode
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from orders.models import Customer
from orders.store.from_shop.buyers import merge_into
from support_bot.channels.base import Incoming
from support_bot.channels.receiving import receive, set_aside
from support_bot.models import ChannelMessage, Conversation, Visitor
from support_bot.personal_data.conversations import enforce_retention, prune_visitors

ADDRESS = "new@example.org"


@pytest.fixture
def written(pager, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    for sender in (ADDRESS, "other@example.org"):
        receive(pager, Incoming(id="1", sender=sender, text="Hello", original=f"from {sender}".encode()))
        set_aside(pager, Incoming(id="2", sender=sender, text="", original=f"aside {sender}".encode()), "Unreadable")
    pager.flush()


def files_in(folder):
    return sorted(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("who", ["lin", "NEW@example.org"], ids=["imported later", "never a customer"])
def test_export_and_erasure_cover_all_that_came_from_the_address(written, tmp_path, who):
    Customer.objects.filter(pk=who).update(email="New@example.org")
    output = io.StringIO()
    call_command("export_conversations", who, stdout=output)
    data = json.loads(output.getvalue())
    [conversation], [aside] = data["conversations"], data["set_aside"]
    assert b64decode(conversation["channel_messages"][0]["base64"]) == b"from new@example.org"
    assert b64decode(aside["base64"]) == b"aside new@example.org"
    call_command("erase_conversations", who, yes=True, stdout=output)
    assert files_in(tmp_path) == ["aside other@example.org", "from other@example.org"]
    assert not ChannelMessage.objects.filter(address=ADDRESS).exists()
    Visitor.objects.update(created_at=timezone.now() - timedelta(2))
    prune_visitors()
    assert Visitor.objects.count() == 1


@pytest.mark.parametrize(("retention", "age", "left"), [(0, 29, 2), (0, 31, 0), (7, 8, 0), (90, 31, 0)])
def test_what_was_set_aside_is_kept_for_30_days_at_most(written, settings, tmp_path, retention, age, left):
    settings.SUPPORT_RETENTION_DAYS = retention
    ChannelMessage.objects.update(created_at=timezone.now() - timedelta(age))
    enforce_retention()
    assert len(files_in(tmp_path)) == 2 + left


def test_retention_spares_a_customer_whose_answer_is_still_a_draft(written, settings):
    settings.SUPPORT_RETENTION_DAYS = 7
    ChannelMessage.objects.filter(address=ADDRESS, status="sent").update(status="draft")
    Conversation.objects.update(updated_at=timezone.now() - timedelta(8))
    enforce_retention()
    assert Conversation.objects.get().address == ADDRESS


def test_a_conversation_goes_on_after_its_customer_is_merged(pager):
    first = pager.ask("Hello").conversation
    with transaction.atomic():
        merge_into(Customer.objects.get(pk="lin"), Customer.objects.create(pk="7", email="lin@example.com"))
    assert pager.ask("Hello again").conversation == first
