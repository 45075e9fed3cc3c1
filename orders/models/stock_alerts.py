from django.db import models
from django.utils import timezone

from orders.models.customers import Customer


class StockAlerts(models.QuerySet["StockAlert"]):
    def current(self) -> "StockAlerts":
        return self.filter(expires_at__gt=timezone.now())


class StockAlert(models.Model):
    """A customer's wish for one mail when a variant is back. It holds no address: the mail goes to the account's."""

    # The changes that make and end one. They are about our own table, whichever shop is connected.
    CHANGES = ("notify_when_in_stock", "cancel_stock_alert")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="stock_alerts")
    # Not a key to the variant, which an import may delete and bring back.
    sku = models.CharField(max_length=200)
    item = models.TextField(help_text="What the customer knows it as.")
    language = models.CharField(max_length=20)
    expires_at = models.DateTimeField()
    is_queued = models.BooleanField(default=False, help_text="Its mail is in the outbox.")

    objects = StockAlerts.as_manager()

    class Meta:
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.item
