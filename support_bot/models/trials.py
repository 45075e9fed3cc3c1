from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models import Customer
from support_bot.models.conversations import Conversation
from support_bot.models.teaching import TaughtText


class TrialSpend(models.Model):
    """What trying and replaying cost on one day. It counts towards the daily limit, and towards no figure."""

    day = models.DateField(primary_key=True)
    cost = models.DecimalField(max_digits=14, decimal_places=8, default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.day)


class KeptCase(models.Model):
    case = models.JSONField(help_text="As a case file of `evaluate` holds it.")
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.case["id"])


class SavedCase(KeptCase):
    """A tried chat that the owner wants in every replay."""


class Replays(models.QuerySet["Replay"]):
    def running(self) -> "Replays":
        return self.filter(status=Replay.Status.RUNNING, alive_until__gt=Now())


class Replay(TaughtText):
    """Its guidance and procedures are the draft's, as they were when it began."""

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        DONE = "done", _("Finished")
        STOPPED = "stopped", _("Stopped")
        AT_LIMIT = "at_limit", _("Stopped at a spending limit")
        INTERRUPTED = "interrupted", _("Interrupted")

    version = models.PositiveIntegerField(null=True, help_text="The published one.")
    language = models.CharField(max_length=10, help_text="The owner's, for what a case is found to have failed.")
    status = models.CharField(max_length=12, choices=Status, default=Status.RUNNING)
    alive_until = models.DateTimeField(help_text="The worker keeps moving it. Once it has passed, the replay is over.")
    max_spend = models.FloatField(null=True)
    cost = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    objects = Replays.as_manager()

    class Meta(TaughtText.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"replay {self.pk}"


class ReplayedCase(KeptCase):
    replay = models.ForeignKey(Replay, models.CASCADE, related_name="cases")
    # Where a real question was asked. Its copy goes when that conversation does.
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="replayed_cases")
    answers = models.JSONField(null=True, help_text="The published version's, then the draft's.")
