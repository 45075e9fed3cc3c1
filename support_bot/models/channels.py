from typing import Self

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from support_bot.models.conversations import WEB, Conversation, Turn
from support_bot.models.proposals import Proposal


class ChannelMessageQuerySet(models.QuerySet["ChannelMessage"]):
    def drafts(self) -> Self:
        return self.filter(status=ChannelMessage.Status.DRAFT)

    def stuck(self) -> Self:
        """Answers that are held or were not delivered, until staff clear the flag."""
        return self.filter(status__in=ChannelMessage.STUCK, conversation__flagged=True)


class ChannelMessage(models.Model):
    """One message by another way than the chat page, or a draft for that page. Its words are in its turns."""

    class Status(models.TextChoices):
        RECEIVED = "received", _("Received")
        SET_ASIDE = "set_aside", _("Set aside")
        DRAFT = "draft", _("Draft")
        DISCARDED = "discarded", _("Discarded")
        QUEUED = "queued", _("To be sent")
        HELD = "held", _("Held until the customer writes")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Not delivered")

    STILL_TO_GO = (Status.DRAFT, Status.QUEUED, Status.HELD)
    STUCK = (Status.HELD, Status.FAILED)

    channel = models.CharField(_("channel"), max_length=20)
    address = models.CharField(_("sender"), max_length=254)
    external_id = models.CharField(max_length=255, help_text="The channel's own ID for it.")
    # One that was set aside has no conversation.
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="channel_messages")
    first_seq = models.PositiveIntegerField(default=0)
    last_seq = models.PositiveIntegerField(default=0)
    status = models.CharField(_("status"), max_length=10, choices=Status)
    reason = models.TextField(_("reason"), blank=True)
    # Who sent or discarded it, if it was a draft.
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    subject = models.CharField(_("subject"), max_length=255, blank=True)
    original = models.FileField(upload_to="originals/%Y/%m", blank=True)
    details = models.JSONField(default=dict, help_text="Whatever else its channel needs to remember.")
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    objects = ChannelMessageQuerySet.as_manager()

    class Meta:
        default_permissions = ["view"]
        verbose_name = _("channel message")
        verbose_name_plural = _("channel messages")
        indexes = [
            models.Index(fields=["address", "created_at"], name="messages_by_address"),
            models.Index(fields=["status", "created_at"], name="messages_by_status"),
        ]
        constraints = [models.UniqueConstraint(fields=["external_id", "channel", "address"], name="stored_once")]

    def __str__(self) -> str:
        return self.subject or self.external_id

    def turns(self) -> models.QuerySet[Turn]:
        """A draft for the page may have turns between its own that the customer has seen, and the other way round."""
        between = Turn.objects.filter(conversation=self.conversation_id, seq__range=(self.first_seq, self.last_seq))
        return between.filter(is_draft=self.channel == WEB and self.status != self.Status.SENT)

    def proposals(self) -> models.QuerySet[Proposal]:
        return Proposal.objects.filter(pk__in=self.turns().values("action"))

    def open_proposals(self) -> models.QuerySet[Proposal]:
        return self.proposals().filter(status=Proposal.Status.PENDING)


@receiver(post_delete, sender=ChannelMessage)
def delete_original_with_row(instance: ChannelMessage, **signal: object) -> None:
    name = instance.original.name
    if name:
        transaction.on_commit(lambda: default_storage.delete(name), robust=True)
