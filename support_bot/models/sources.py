from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.utils import timezone

GIVEN_UP_AFTER = timedelta(minutes=30)


class SourceImport(models.Model):
    """Files or addresses that an owner has handed in, for a worker to read. It is kept for a day."""

    class Kind(models.TextChoices):
        ORDERS = "orders"
        HELP = "help"

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        ASKING = "asking"
        PREVIEWED = "previewed"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid4)
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Their names as uploaded. The storage knows each by its place in this list.
    files = models.JSONField(default=list)
    options = models.JSONField(default=dict)
    is_confirmed = models.BooleanField(default=False)
    outcome = models.JSONField(default=dict)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ["asked_at"]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def is_unfinished(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.RUNNING)

    @property
    def awaits_confirmation(self) -> bool:
        return self.kind == self.Kind.ORDERS and not self.is_confirmed and self.status != self.Status.FAILED

    @property
    def is_under_way(self) -> bool:
        return self.is_unfinished and timezone.now() - self.asked_at < GIVEN_UP_AFTER

    def stored_name(self, place: int) -> str:
        return f"imports/{self.pk.hex}-{place}"

    def delete_files(self) -> None:
        for place in range(len(self.files)):
            default_storage.delete(self.stored_name(place))

    def discard(self) -> None:
        self.delete_files()
        self.delete()


class ShopAuthorisation(models.Model):
    """An owner has gone to WooCommerce to approve us. The keys that come back with this state are for this address."""

    state_digest = models.CharField(primary_key=True, max_length=64)
    url = models.TextField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.url
