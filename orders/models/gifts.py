from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models.shop_writes import ShopWrite
from orders.money import MoneyField


class Gifts(models.QuerySet["Gift"]):
    def standing(self) -> "Gifts":
        """One whose write, refund or replacement is refused was never given."""
        refused = ShopWrite.Status.REFUSED
        return self.exclude(write__status=refused).exclude(write__follow_ups__status=refused)


class Gift(models.Model):
    """Money or goods that a customer gets with nothing sent back. Its write says who, for which order, and why."""

    write = models.OneToOneField(ShopWrite, models.CASCADE, related_name="gift")
    amount = MoneyField(_("amount"))  # In the order's currency.
    worth = MoneyField(null=True)  # In the shop's. Null if the owner has given no rate.
    by_staff = models.BooleanField()
    at = models.DateTimeField(_("time"), auto_now_add=True, db_index=True)

    objects = Gifts.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.write)
