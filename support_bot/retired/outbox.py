from typing import Any

import httpx2
from django.db import models

from orders import outbox
from orders.models import Delivery
from orders.outbox.webhooks import send_webhook


class OfKinds(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(kind__in=self.model.KINDS)


class Webhook(Delivery):
    KINDS = ["webhook"]
    objects = OfKinds()

    class Meta:
        proxy = True
        app_label = "retired"  # Of no installed app, so it needs no migration.


class Notification(Delivery):
    class Kind(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"

    KINDS = Kind.values
    objects = OfKinds()

    class Meta:
        proxy = True
        app_label = "retired"


def due_webhooks() -> models.QuerySet[Delivery]:
    return outbox.due_deliveries().filter(kind__in=Webhook.KINDS)


def due_notifications() -> models.QuerySet[Delivery]:
    return outbox.due_deliveries().filter(kind__in=Notification.KINDS)


def post(webhook: Delivery) -> str:
    try:
        send_webhook(webhook)
    except (outbox.NotDelivered, httpx2.HTTPError) as error:
        return str(error) or type(error).__name__
    return ""


def resend(webhooks: models.QuerySet[Delivery]) -> None:
    outbox.send_again(webhooks)
