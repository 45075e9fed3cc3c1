"""Handing over and erasing what is stored about conversations."""

import json
from base64 import b64encode
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.utils import timezone

from orders.models import Customer
from support_bot.models import Conversation, Visitor

STAFF_CHAT_DAYS = 30
UNUSED_VISITOR_DAYS = 1
BATCH = 100


def export_conversations(customer: Customer) -> Iterator[dict[str, object]]:
    """Each conversation with every row that refers to it."""
    for conversation in customer.conversations.order_by("created_at"):
        data = model_to_dict(conversation)
        data["tags"] = [tag.name for tag in conversation.tags.all()]
        for relation in Conversation._meta.related_objects:
            rows = relation.related_model._default_manager.filter(conversation=conversation)  # type: ignore[union-attr]
            data[str(relation.get_accessor_name()).replace("_set", "s")] = list(rows.order_by("pk").values())
        for message in data["model_messages"]:
            message["content"] = json.loads(message["content"])
        for attachment in data["attachments"]:
            attachment["base64"] = stored_file(attachment["file"])
        yield data


def stored_file(name: str) -> str | None:
    try:
        with default_storage.open(name) as file:
            return b64encode(file.read()).decode()
    except FileNotFoundError:
        return None


def erase(conversations: QuerySet[Conversation]) -> int:
    """Everything else about a conversation goes with it, by cascade."""
    count = 0
    while True:
        with transaction.atomic():
            ids = list(conversations.select_for_update().order_by("pk").values_list("pk", flat=True)[:BATCH])
            if not ids:
                return count
            Conversation.objects.filter(pk__in=ids).delete()
        count += len(ids)


def enforce_retention() -> None:
    now = timezone.now()
    erase(Conversation.objects.with_staff_asking().filter(created_at__lt=now - timedelta(STAFF_CHAT_DAYS)))
    if days := settings.SUPPORT_RETENTION_DAYS:
        # Someone who is still waiting for a person is not forgotten.
        erase(Conversation.objects.filter(updated_at__lt=now - timedelta(days), waiting_since=None))


def prune_visitors() -> None:
    """Those who never wrote, and those whose conversations have been handed over or erased."""
    cutoff = timezone.now() - timedelta(UNUSED_VISITOR_DAYS)
    erase(Conversation.objects.filter(visitor__isnull=False, last_seq=0, created_at__lt=cutoff))
    owners = Conversation.objects.filter(visitor__isnull=False).values("visitor")
    Visitor.objects.filter(created_at__lt=cutoff).exclude(pk__in=owners).delete()
