import uuid

from django.db import models
from django.utils import timezone

from support_bot.models.conversations import Conversation, Turn


class Attachment(models.Model):
    """A photo or PDF. It is uploaded first, and has no turn until a message names it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="attachments")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200)
    content_type = models.CharField(max_length=40)
    file = models.FileField(upload_to="attachments/%Y/%m")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
