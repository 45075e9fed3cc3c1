"""Handing over and erasing what is stored about conversations."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.forms.models import model_to_dict
from django.utils import timezone

from orders.models import Customer
from support_bot.models import ChannelMessage, Conversation, CustomerLink, Run, StaffTask, Visitor

STAFF_CHAT_DAYS = 30
UNUSED_VISITOR_DAYS = 1
SET_ASIDE_DAYS = 30
BATCH = 100


def addresses_of(customer: Customer) -> set[str]:
    return {customer.email, customer.email.lower(), customer.wechat_openid} - {""}


def conversations_of(customer: Customer) -> QuerySet[Conversation]:
    as_visitor = visitors_conversations_at(addresses_of(customer))
    return Conversation.objects.filter(Q(customer=customer.pk) | Q(pk__in=as_visitor))


def visitors_conversations_at(addresses: Collection[str]) -> QuerySet[Conversation]:
    """Those that were written from one of these addresses, or in which one was left."""
    messages = ChannelMessage.objects.filter(address__in=addresses)
    visitors = Conversation.objects.filter(visitor__isnull=False).alias(left=Lower("contact_email"))
    return visitors.filter(Q(pk__in=messages.values("conversation")) | Q(address__in=addresses) | Q(left__in=addresses))


def linked_to(customer: Customer) -> QuerySet[Conversation]:
    """Unknown senders' that staff have linked to them, with what is merged into those."""
    linked = CustomerLink.objects.filter(customer=customer.pk).values("conversation")
    return Conversation.objects.filter(Q(pk__in=linked) | Q(merged_into__in=linked), visitor__isnull=False)


def set_aside_from(customer: Customer) -> QuerySet[ChannelMessage]:
    return ChannelMessage.objects.filter(conversation=None, address__in=addresses_of(customer))


def export_set_aside(customer: Customer) -> list[dict[str, object]]:
    return [export_message(dict(row)) for row in set_aside_from(customer).order_by("pk").values()]


def export_message(row: dict[str, Any]) -> dict[str, object]:
    colleagues_remarks = row["details"].pop("remarks", None)  # The original holds them too.
    return row | {"base64": None if colleagues_remarks else stored_file(row["original"])}


def export_conversations(customer: Customer) -> Iterator[dict[str, object]]:
    """Each conversation with every row that refers to it."""
    for conversation in conversations_of(customer).order_by("created_at"):
        data = model_to_dict(conversation)
        data["tags"] = [tag.name for tag in conversation.tags.all()]
        data["id"], data["merged_into"] = conversation.pk, conversation.merged_into_id
        # Never to whom: the sender has not proved that the account is theirs.
        data["linked_at"] = (
            CustomerLink.objects.filter(conversation=conversation).values_list("created_at", flat=True).first()
        )
        for relation in Conversation._meta.related_objects:
            rows = relation.related_model._default_manager.filter(conversation=conversation)  # type: ignore[union-attr]
            data[str(relation.get_accessor_name()).replace("_set", "s")] = list(rows.order_by("pk").values())
        for message in data["model_messages"]:
            message["content"] = json.loads(message["content"])
        leave_out_teaching(data)
        for attachment in data["attachments"]:
            attachment["base64"] = stored_file(attachment["file"])
        data["channel_messages"] = [export_message(row) for row in data["channel_messages"]]
        yield data


def leave_out_teaching(data: dict[str, Any]) -> None:
    """Guidance and procedures are the owner's, and private. A model call's record holds them with what was sent."""
    for call in data["modelcalls"]:
        call["exchange"] = call["exchange"] and {"reply": call["exchange"]["reply"]}
    readings = [call for call in data["toolcalls"] if call["tool"] == "read_procedure"]
    for call in readings:
        call["result"] = ""
    ids = {call["call_id"] for call in readings}
    for message in data["model_messages"]:
        for block in message["content"]:
            if block.get("tool_use_id") in ids:
                block["content"] = ""


def stored_file(name: str) -> str | None:
    if not name:
        return None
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
            ids = list(conversations.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True)[:BATCH])
            if not ids:
                return count
            # A worker that holds its run needs the weaker lock to commit. The full one then keeps new rows out.
            Run.objects.filter(conversation__in=ids).delete()
            batch = Conversation.objects.filter(pk__in=ids)
            list(batch.select_for_update().values_list("pk"))
            batch.delete()
        count += len(ids)


def enforce_retention() -> None:
    now = timezone.now()
    erase(Conversation.objects.with_staff_asking().filter(created_at__lt=now - timedelta(STAFF_CHAT_DAYS)))
    days = settings.SUPPORT_RETENTION_DAYS
    if days:
        # Someone who is still waiting for a person, for a task or for a draft to be sent, is not forgotten.
        idle = Conversation.objects.filter(updated_at__lt=now - timedelta(days), waiting_since=None)
        idle = idle.exclude(pk__in=StaffTask.objects.open().values("conversation"))
        idle = idle.exclude(channel_messages__status=ChannelMessage.Status.DRAFT)
        erase(idle.filter(Q(merged_into=None) | Q(merged_into__in=idle.values("pk"))))
    kept_for = timedelta(min(days or SET_ASIDE_DAYS, SET_ASIDE_DAYS))
    ChannelMessage.objects.filter(conversation=None, created_at__lt=now - kept_for).delete()


def prune_visitors() -> None:
    """Those who never wrote, and those whose conversations have been handed over or erased."""
    cutoff = timezone.now() - timedelta(UNUSED_VISITOR_DAYS)
    # A crash can leave a channel's conversation empty, whoever's it is.
    erase(
        Conversation.objects.filter(Q(visitor__isnull=False) | Q(began_on_web=False), last_seq=0, created_at__lt=cutoff)
    )
    Visitor.objects.filter(created_at__lt=cutoff, conversations=None).delete()
