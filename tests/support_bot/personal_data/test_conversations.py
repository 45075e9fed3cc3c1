import io
import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from support_bot.models import Conversation
from support_bot.personal_data.conversations import enforce_retention
from tests.helpers import Chat


class TestPrivacy:
    def test_export_then_erase_covers_every_table(self, chat, boss):
        chat.say("Cancel my order")
        boss.act(chat, "reply", text="Hello")
        boss.act(chat, "note", text="A note")
        output = io.StringIO()
        call_command("export_conversations", "LIN@example.com", stdout=output)
        (exported,) = json.loads(output.getvalue())["conversations"]
        assert all(
            exported[part] for part in ("turns", "model_messages", "toolcalls", "modelcalls", "actions", "notes")
        )
        with pytest.raises(CommandError, match="--yes"):
            call_command("erase_conversations", "lin")
        call_command("erase_conversations", "lin", yes=True, stdout=output)
        left = [model.__name__ for model in apps.get_app_config("support_bot").get_models() if model.objects.exists()]
        assert left == ["RateWindow"]  # Holds only digests, which the worker clears within the hour.

    def test_retention_is_optional_for_customers_and_fixed_for_staff_chats(self, boss, settings):
        old, waiting = Chat(), Chat()
        waiting.post("handoff")
        boss.ask()
        Conversation.objects.update(**dict.fromkeys(["created_at", "updated_at"], timezone.now() - timedelta(31)))
        enforce_retention()
        assert {str(each.pk) for each in Conversation.objects.all()} == {old.id, waiting.id}
        settings.SUPPORT_RETENTION_DAYS = 30
        enforce_retention()
        assert str(Conversation.objects.get().pk) == waiting.id
