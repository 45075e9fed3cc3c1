import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

# Not `__in`, for which SQLite would not use a partial index.
UNDELIVERED = models.Q(status="pending") | models.Q(status="failed")


class Delivery(models.Model):
    """One entry of the outbox, such as a webhook or an e-mail."""

    class Status(models.TextChoices):
        PENDING = "pending", _("To be sent")
        DELIVERED = "delivered", _("Sent")
        FAILED = "failed", _("Given up")
        SKIPPED = "skipped", _("Skipped")

    # The kinds that one layer adds and a higher one carries out, so that the lower never calls up.
    SHOP_WRITE, SETTLING, WRITE_REPORT, RETURN_REPORT = "shop_write", "settling", "write_report", "return_report"
    PENDING_REFUND = "pending_refund"

    message_id = models.UUIDField(_("ID"), default=uuid.uuid4, unique=True)
    kind = models.CharField(_("kind"), max_length=40, default="webhook")
    subject = models.CharField(_("subject"), max_length=220, db_index=True)
    event = models.CharField(_("event"), max_length=60)
    body = models.TextField(_("body"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    due_at = models.DateTimeField(_("next attempt"), default=timezone.now)
    error = models.TextField(_("error"), blank=True)
    # It was found waiting for an earlier one with its subject.
    is_held = models.BooleanField(default=False, db_default=False, editable=False)

    class Meta:
        verbose_name = _("outbox entry")
        verbose_name_plural = _("outbox")
        # Shops have granted these under the names that they had when only webhooks were here.
        default_permissions = ()
        permissions = [
            ("view_webhook", gettext_noop("Can view the outbox")),
            ("change_webhook", gettext_noop("Can resend from the outbox")),
        ]
        indexes = [
            models.Index(
                fields=["kind", "due_at"],
                condition=models.Q(status="pending", is_held=False),
                name="deliveries_to_send",
            ),
            models.Index(fields=["kind", "subject", "id"], condition=UNDELIVERED, name="deliveries_in_order"),
        ]

    def __str__(self) -> str:
        return str(self.message_id)
