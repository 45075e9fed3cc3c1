from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.common.text import fold
from orders.money import MoneyField


class DiscountCode(models.Model):
    class Condition(models.TextChoices):
        """What a shop says of a code that cannot be judged here."""

        PRODUCTS = "products", _("It is only for some products.")
        CUSTOMERS = "customers", _("It is only for some customers.")
        PER_CUSTOMER = "per_customer", _("It has a limit for each customer.")
        FREE_SHIPPING = "free_shipping", _("It gives free shipping.")
        OTHER = "other", _("It has further rules, which only the shop can check.")

    code = models.CharField(_("discount code"), max_length=200)
    key = models.TextField(unique=True, editable=False)  # The same in any letter case.
    percent = models.DecimalField(_("per cent off"), max_digits=6, decimal_places=3, null=True, blank=True)
    amount = MoneyField(_("amount off"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    minimum_spend = MoneyField(_("minimum spend"), null=True, blank=True)
    starts_at = models.DateTimeField(_("valid from"), null=True, blank=True)
    ends_at = models.DateTimeField(_("valid until"), null=True, blank=True)
    uses_left = models.PositiveIntegerField(_("uses left"), null=True, blank=True)
    conditions = models.JSONField(_("conditions"), default=list, blank=True)
    import_digest = models.CharField(max_length=16, editable=False, default="")
    from_shop = models.BooleanField(_("read from the shop"), editable=False, default=False)

    class Meta:
        verbose_name = _("discount code")
        verbose_name_plural = _("discount codes")

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = fold(self.code)
        super().save(*args, **kwargs)
