from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from support_bot.models.conversations import Conversation


class AuditRow(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, verbose_name=_("conversation"))
    seq = models.PositiveIntegerField(_("message served"))
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    duration_ms = models.PositiveIntegerField(_("duration (ms)"))

    class Meta:
        abstract = True


class ModelCall(AuditRow):
    provider = models.CharField(_("provider"), max_length=20)
    model = models.CharField(_("model"), max_length=200)
    stop_reason = models.CharField(_("stop reason"), max_length=60, blank=True)
    error = models.TextField(_("error"), blank=True)
    input_tokens = models.PositiveIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveIntegerField(_("output tokens"), default=0)
    cache_read_tokens = models.PositiveIntegerField(_("tokens read from cache"), default=0)
    cache_write_tokens = models.PositiveIntegerField(_("tokens written to cache"), default=0)
    cost = models.DecimalField(_("cost (USD)"), max_digits=14, decimal_places=8, null=True)
    # Kept here, as a visitor who signs in must not take what they spent out of the visitors' budget.
    for_visitor = models.BooleanField(_("for a visitor"), default=False, db_default=False)
    exchange = models.JSONField(null=True, editable=False, help_text="What was sent and what came back, redacted.")

    class Meta:
        verbose_name = _("model call")
        verbose_name_plural = _("model calls")

    def __str__(self) -> str:
        return self.model


class ToolCall(AuditRow):
    call_id = models.CharField(_("call ID"), max_length=200)
    tool = models.CharField(_("tool"), max_length=200)
    version = models.PositiveSmallIntegerField(_("version"), null=True)
    input = models.TextField(_("input"))
    result = models.TextField(_("result"))
    is_error = models.BooleanField(_("failed"))
    found_nothing = models.BooleanField(default=False, db_default=False, editable=False)
    rule = models.CharField(max_length=60, db_default="", editable=False, help_text="The setting that refused it.")

    class Meta:
        verbose_name = _("tool call")
        verbose_name_plural = _("tool calls")

    def __str__(self) -> str:
        return self.tool
