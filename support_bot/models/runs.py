from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from support_bot.models.conversations import Conversation


class Run(models.Model):
    """An answer that the assistant owes. It stays unfinished until that answer is stored."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="runs")
    first_seq = models.PositiveIntegerField(help_text="The first message that this run answers.")
    # A question that waited for a sign-in may be followed by turns that need no second answer. These are their ends.
    settled_from = models.PositiveIntegerField(default=0, db_default=0)
    settled_to = models.PositiveIntegerField(default=0, db_default=0)
    due_at = models.DateTimeField(db_default=Now(), help_text="When any worker may claim it.")
    attempt = models.PositiveIntegerField(default=0, help_text="The fence: only its latest value may write.")
    claims = models.PositiveIntegerField(default=0, help_text="Claims never given back: the current one and crashes.")
    model_index = models.PositiveSmallIntegerField(default=0, help_text="How many models have been given up on.")
    failures = models.PositiveSmallIntegerField(default=0, help_text="Failed calls in a row to the current model.")
    failing_since = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    first_words_ms = models.PositiveIntegerField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(finished_at=None), name="one_unfinished_run"
            )
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"


class ModelMessage(models.Model):
    """One entry of the log that the model reads. Only the holder of a run's lease writes here."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="model_messages", db_index=False)
    history = models.PositiveIntegerField(help_text="Counts up each time the history is started anew.")
    fingerprint = models.CharField(max_length=16)
    first_seq = models.PositiveIntegerField(help_text="That of the run which wrote this.")
    read_seq = models.PositiveIntegerField(help_text="The last turn that the history had taken in.")
    role = models.CharField(max_length=10)
    # Text, not a JSON column: Postgres would reorder keys and rewrite numbers, and the content is signed.
    content = models.TextField()
    marks = models.CharField(max_length=100, blank=True, db_default="", help_text="What its notices say.")

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["conversation", "history"], name="messages_by_history")]

    def __str__(self) -> str:
        return f"{self.role} message {self.pk}"


class Summary(models.Model):
    """What a long conversation's early turns come down to."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="summary")
    seq = models.PositiveIntegerField(default=0, help_text="The last turn that the text covers.")
    text = models.TextField(blank=True)
    order_numbers = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"summary to {self.seq}"
