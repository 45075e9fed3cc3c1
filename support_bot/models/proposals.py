import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop


class Proposal(models.Model):
    """A proposed change. Only its customer's own request to confirm it applies it."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for you")
        APPLYING = "applying", _("Under way")
        WITH_STAFF = "with_staff", _("With staff")
        DONE = "done", _("Confirmed")
        DECLINED = "declined", _("Declined")
        REFUSED = "refused", _("No longer possible")
        EXPIRED = "expired", _("Expired")
        SUPERSEDED = "superseded", _("Replaced")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    ENDED_UNANSWERED = (Status.EXPIRED, Status.SUPERSEDED, Status.WITHDRAWN)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey("Conversation", models.CASCADE, related_name="actions")
    tool = models.CharField(max_length=40)
    order_number = models.CharField(max_length=200, blank=True)
    input = models.JSONField()
    terms = models.JSONField()
    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    outcome = models.TextField(blank=True)
    expires_at = models.DateTimeField()
    is_draft = models.BooleanField(default=False, db_default=False, help_text="As the turn that offers it.")
    link_sent_at = models.DateTimeField(null=True, help_text="When a message first took its link to the customer.")
    # What confirming began. From then on its status decides this one's.
    write = models.OneToOneField("orders.ShopWrite", models.SET_NULL, null=True, related_name="+")

    class Meta:
        permissions = [
            ("handle_request", gettext_noop("Can finish or decline what must be done in the shop by hand")),
            ("approve_refund", gettext_noop("Can approve or decline refunds")),
        ]
        indexes = [models.Index(fields=["expires_at"], condition=models.Q(status="pending"), name="pending_actions")]

    def __str__(self) -> str:
        return f"{self.tool} {self.order_number}"
