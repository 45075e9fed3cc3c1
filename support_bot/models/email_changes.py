import uuid

from django.db import models
from django.utils import timezone

from orders.models import Customer


class EmailChange(models.Model):
    """A new address that staff have typed for a customer. It counts once the old one and then the new one agree."""

    # A link names it. Each of the two steps has a row of its own, so neither link can stand for the other.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.OneToOneField(Customer, models.CASCADE, related_name="+")
    old = models.CharField(max_length=200)
    new = models.CharField(max_length=200)
    old_has_agreed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def waits_for(self) -> str:
        return self.new if self.old_has_agreed else self.old
