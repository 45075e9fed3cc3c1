from django.conf import settings
from django.db import models
from django.utils import timezone

from support_bot.models.conversations import Conversation


class Note(models.Model):
    """For staff alone. It is not a turn, so no path leads from it to the customer or the model."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    client_id = models.UUIDField(unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"note {self.pk}"


class DayFigures(models.Model):
    """The dashboard's figures for one past day, which would take too long to add up on every visit."""

    day = models.DateField(primary_key=True)
    figures = models.JSONField()

    def __str__(self) -> str:
        return str(self.day)
