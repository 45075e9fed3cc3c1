from django.db import models
from django.utils import timezone


class TaughtText(models.Model):
    guidance = models.TextField(blank=True)
    procedures = models.JSONField(default=list)

    class Meta:
        abstract = True
        default_permissions = ()


class TeachingDraft(TaughtText):
    """The one row that all owners edit."""

    def __str__(self) -> str:
        return "draft"


class TeachingVersion(TaughtText):
    """Never changed or deleted. The latest is the one in use."""

    number = models.PositiveIntegerField(primary_key=True)
    note = models.CharField(max_length=200, blank=True)
    restored_from = models.PositiveIntegerField(null=True)
    published_by = models.CharField(max_length=300, blank=True, help_text="A name, which outlasts the account.")
    published_at = models.DateTimeField(default=timezone.now)

    class Meta(TaughtText.Meta):
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"version {self.number}"
