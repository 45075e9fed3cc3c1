"""Tells the shop's own system of every confirmed change and every edit in admin, signed as Standard Webhooks."""

import json
from collections.abc import Mapping
from functools import cache

import httpx2
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from standardwebhooks import Webhook as Signer

from orders.common.destinations import guarding
from orders.models import Customer, Delivery, Order
from orders.outbox import Kind, NotDelivered, register
from orders.store.exporting import customer_data, order_data

TIMEOUT_SECONDS = 15
# A little over three days in all.
BACKOFF_SECONDS = [5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600, 30 * 3600]


def announce(*, event: str, customer_id: str, order: Order | None, change: Mapping[str, object]) -> None:
    if not settings.SUPPORT_WEBHOOK_URL:
        return
    data: dict[str, object] = {"change": change, "customer": customer_data(Customer.objects.get(pk=customer_id))}
    if order:
        data["order"] = order_data(Order.objects.get(pk=order.pk))
    body = json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data}, ensure_ascii=False)
    WEBHOOK.add(subject=f"order {order.number}" if order else f"customer {customer_id}", event=event, body=body)


@cache
def shared_client() -> httpx2.Client:
    return httpx2.Client(timeout=TIMEOUT_SECONDS)


def send_webhook(webhook: Delivery) -> None:
    now, message_id = timezone.now(), f"msg_{webhook.message_id.hex}"
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(settings.SUPPORT_WEBHOOK_SECRET).sign(message_id, now, webhook.body),
    }
    request = shared_client().stream("POST", settings.SUPPORT_WEBHOOK_URL, content=webhook.body, headers=headers)
    with guarding("SUPPORT_WEBHOOK_URL"), request as answer:
        if not answer.is_success:
            raise NotDelivered(f"HTTP {answer.status_code}", final=answer.status_code == 410)


WEBHOOK = register(Kind("webhook", _("Webhook"), send_webhook, BACKOFF_SECONDS, in_order=True))
