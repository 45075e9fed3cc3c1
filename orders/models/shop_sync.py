from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models.customers import Customer


class ShopConnection(models.Model):
    """How far one connector has read, and who is reading now."""

    name = models.CharField(primary_key=True, max_length=200)
    # The settings that the rest was made with. The digest is keyed, as it covers secrets.
    address = models.TextField(default="", db_default="")
    settings_digest = models.CharField(max_length=64, default="", db_default="")
    cursor = models.JSONField(default=dict)
    is_reading_everything = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True)
    # The shop has asked not to be called before then.
    paused_until = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    orders_read = models.PositiveIntegerField(default=0)
    # Roughly, and only if the shop says.
    orders_left = models.PositiveIntegerField(null=True)
    error = models.TextField(blank=True)
    webhooks_checked_at = models.DateTimeField(null=True)
    webhooks_error = models.TextField(blank=True)
    codes_read_at = models.DateTimeField(null=True)
    rates_read_at = models.DateTimeField(null=True)
    # A line for each thing that could not be read as a rate.
    rates_left_out = models.TextField(blank=True, default="", db_default="")

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = _("shop connection")
        verbose_name_plural = _("shop connection")

    def __str__(self) -> str:
        return self.name


class UnreadableRecord(models.Model):
    """One of the shop's records that could not be stored. It is listed for staff until it can be."""

    class Kind(models.TextChoices):
        ORDER = "order", _("order")
        PRODUCT = "product", _("product")
        CUSTOMER = "customer", _("customer")

    kind = models.CharField(max_length=10, choices=Kind)
    shop_id = models.CharField(max_length=200)
    reason = models.TextField()
    tried_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["kind", "shop_id"], name="one_row_per_unreadable_record")]

    def __str__(self) -> str:
        return f"{self.kind} {self.shop_id}"


class BuyerMatch(models.Model):
    """An order that a file gave to `customer` has turned out to be `buyer`'s in the shop. Kept until the sync ends."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="buyer_matches")
    buyer = models.ForeignKey(Customer, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.customer_id}: {self.buyer_id}"
