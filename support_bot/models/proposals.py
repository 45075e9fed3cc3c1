import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _


class Proposal(models.Model):
    """A proposed change. Only its customer's own request to confirm it applies it."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for you")
        DONE = "done", _("Confirmed")
        DECLINED = "declined", _("Declined")
        REFUSED = "refused", _("No longer possible")
        EXPIRED = "expired", _("Expired")
        SUPERSEDED = "superseded", _("Replaced")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey("Conversation", models.CASCADE, related_name="actions")
    tool = models.CharField(max_length=40)
    order_number = models.CharField(max_length=200, blank=True)
    input = models.JSONField()
    terms = models.JSONField()
    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    outcome = models.TextField(blank=True)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["expires_at"], condition=models.Q(status="pending"), name="pending_actions")]

    def __str__(self) -> str:
        return f"{self.tool} {self.order_number}"
