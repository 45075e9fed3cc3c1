from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models.customers import Customer
from orders.models.orders import Order


class HistoryEntry(models.Model):
    """Who changed what. An entry with no order is about the customer's account."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="history", verbose_name=_("customer"))
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="history", verbose_name=_("order"))
    at = models.DateTimeField(_("time"), auto_now_add=True)
    actor = models.CharField(_("who"), max_length=220)
    change = models.CharField(_("change"), max_length=40)
    details = models.JSONField(_("details"), default=dict)
    conversation_id = models.UUIDField(_("conversation"), null=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("history entry")
        verbose_name_plural = _("history")

    def __str__(self) -> str:
        return f"#{self.pk}"


class ImportConflict(models.Model):
    """The shop's own system and this application disagree about one thing, and a person should look."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+", verbose_name=_("customer"))
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="conflicts", verbose_name=_("order"))
    at = models.DateTimeField(_("time"), auto_now_add=True)
    field = models.CharField(_("field"), max_length=250)
    ours = models.JSONField(_("value here"), null=True)
    theirs = models.JSONField(_("imported value"), null=True)
    import_won = models.BooleanField(_("imported value was applied"), default=False)
    # The imported ledger has an amount that may be one of ours, so what is left to refund is not known.
    stops_refunds = models.BooleanField(_("stops refunds"), default=False, db_default=False)
    settled = models.BooleanField(_("settled"), default=False)

    class Meta:
        verbose_name = _("import conflict")
        verbose_name_plural = _("import conflicts")

    def __str__(self) -> str:
        return str(self.order or self.customer)
