"""State that all processes share."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class ModelHealth(models.Model):
    """Exists only while a model is in trouble."""

    name = models.CharField(primary_key=True, max_length=200)
    exhausted = models.PositiveIntegerField(default=0, help_text="Runs in a row that used up their retries.")
    open_until = models.DateTimeField(null=True)
    error = models.TextField()

    def __str__(self) -> str:
        return self.name


class RateWindow(models.Model):
    key = models.CharField(primary_key=True, max_length=64)
    ends = models.FloatField()
    count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.key


class Heartbeat(models.Model):
    """One row: when a worker last ran a task from the broker."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.at)


class SetupProbe(models.Model):
    """The last test of one step of the set-up."""

    step = models.CharField(max_length=50)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    asked_at = models.DateTimeField(default=timezone.now)
    findings = models.JSONField(null=True, help_text="Empty until a worker has finished.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.step
