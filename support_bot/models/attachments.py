import uuid
from typing import TypedDict

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from support_bot.models.conversations import Conversation, Turn


class AttachmentData(TypedDict):
    id: str
    name: str
    content_type: str
    size: int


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

    @property
    def is_photo(self) -> bool:
        return self.content_type.startswith("image/")

    @property
    def small_copy(self) -> str:
        """Where a photo's small JPEG is stored. Previews show it, and the model is sent it."""
        return f"{self.file}.small.jpg"

    def delete_files(self) -> None:
        default_storage.delete(str(self.file))
        if self.is_photo:
            default_storage.delete(self.small_copy)


@receiver(post_delete, sender=Attachment)
def delete_files_with_row(instance: Attachment, **signal: object) -> None:
    """A signal, as rows mostly go by cascade: with a conversation, a visitor or a customer."""
    transaction.on_commit(instance.delete_files, robust=True)
