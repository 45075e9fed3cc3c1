"""State that all processes share."""

from django.db import models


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


class SetupTest(models.Model):
    """One row, from when the set-up page is first opened: the last test of the model, the mail server and the shop."""

    asked_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    findings = models.JSONField(default=dict)

    def __str__(self) -> str:
        return str(self.asked_at)
