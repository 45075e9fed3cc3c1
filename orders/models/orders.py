from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from orders.common.text import number_key
from orders.models.catalogue import Variant
from orders.models.customers import Customer, Imported
from orders.money import MoneyField, format_money

if TYPE_CHECKING:
    from orders.models.parcels import TrackingEvent
    from orders.models.shop_writes import ShopWrite


class Order(Imported):
    class Status(models.TextChoices):
        """In the order in which they can follow each other."""

        UNPAID = "unpaid", _("Awaiting payment")
        PAID = "paid", _("Being prepared")
        SHIPPED = "shipped", _("Shipped")
        DELIVERED = "delivered", _("Delivered")
        CANCELLED = "cancelled", _("Cancelled")

    number = models.CharField(_("order number"), max_length=200, unique=True)
    number_key = models.TextField(editable=False)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders", verbose_name=_("customer"))
    status = models.CharField(_("status"), max_length=20, choices=Status)
    currency = models.CharField(_("currency"), max_length=3)
    total = MoneyField(_("total"))
    shipping_fee = MoneyField(_("shipping fee"), null=True, blank=True)
    # What was taken off the prices, and what was added on top of them. Both are already inside the total.
    discount = MoneyField(_("discount"), null=True, blank=True)
    tax = MoneyField(_("tax"), null=True, blank=True)
    # The prices had tax in them, so `tax` is a part of the lines and not added to them.
    tax_included = models.BooleanField(_("prices include tax"), default=False, db_default=False)
    # A spreadsheet did not show what was paid, so a change leaves the amount of its refund to staff.
    payment_unknown = models.BooleanField(_("amount paid is unknown"), default=False, db_default=False)
    placed_at = models.DateTimeField(_("placed"), null=True, blank=True, db_index=True)
    shipped_at = models.DateTimeField(_("shipped"), null=True, blank=True)
    delivered_at = models.DateTimeField(_("delivered"), null=True, blank=True)
    address = models.JSONField(_("delivery address"), null=True, blank=True)
    note = models.TextField(_("buyer's note"), blank=True, default="", db_default="")
    # What the shop has written to the buyer, as `NoteRecord` records, oldest first.
    shop_notes = models.JSONField(null=True, editable=False)
    pick_up = models.BooleanField(_("collected by the buyer"), default=False, db_default=False)
    # The number of the order that this one makes good. Its own total is only what was still to pay.
    replaces = models.CharField(_("replaces order"), max_length=200, blank=True, default="", db_default="")
    pay_url = models.URLField(_("link to pay"), max_length=2000, blank=True, default="", db_default="")
    # What its discounts and free shipping asked the buyer to spend, as `MinimumSpend` records. Null if nobody has said.
    minimum_spends = models.JSONField(null=True, editable=False)
    # It came in a spreadsheet, so it lives in another system, which only a webhook or a person can tell of a change.
    from_sheet = models.BooleanField(default=False, db_default=False, editable=False)
    # Set for an order that a connector has read: the shop's own ID, and when the latest reading began.
    shop_id = models.CharField(max_length=200, null=True, blank=True, unique=True, editable=False)
    read_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        indexes = [models.Index(fields=["number_key"], name="order_by_number_key")]

    def __str__(self) -> str:
        return self.number

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.number_key = number_key(self.number)
        super().save(*args, **kwargs)

    def local_delivery(self) -> "TrackingEvent | None":
        """The event at `delivered_at`, if it has a local time. For many orders, prefetch `shipments__events`."""
        if not self.delivered_at:
            return None
        events = (event for parcel in self.shipments.all() for event in parcel.events.all())
        return next((event for event in events if event.at == self.delivered_at and event.utc_offset is not None), None)

    @property
    def local_delivered_at(self) -> datetime | None:
        """On the same day as the tracking event that it comes from. With no such event, in the shop's zone."""
        event = self.local_delivery()
        if event:
            return event.local_time
        return self.delivered_at and timezone.localtime(self.delivered_at)

    def units_shipped(self, line: "Line") -> int:
        """The line's own count, if it has one. Otherwise the order's status decides."""
        has_left = self.status in (self.Status.SHIPPED, self.Status.DELIVERED)
        # Counts of 0 throughout date from before a carrier reported that the order had left.
        if line.shipped_quantity is None or (has_left and all(row.shipped_quantity == 0 for row in self.lines.all())):
            return line.quantity if has_left else 0
        return min(line.shipped_quantity, line.quantity)

    def has_shipped_units(self) -> bool:
        return any(self.units_shipped(line) for line in self.lines.all())

    def is_partly_shipped(self) -> bool:
        if self.status == self.Status.CANCELLED or not self.has_shipped_units():
            return False
        return any(self.units_shipped(line) < line.quantity for line in self.lines.all())

    def is_being_written(self) -> bool:
        return any(write.status in write.UNDER_WAY for write in self.shop_writes.all())

    def has_refunds_stopped(self) -> bool:
        """By an import's conflict, which ends if a connected shop takes the order over."""
        return not self.shop_id and self.conflicts.filter(stops_refunds=True, settled=False).exists()

    def unpaid_refunds(self) -> list["ShopWrite"]:
        return [write for write in self.shop_writes.all() if write.is_refund and write.status in write.OPEN]

    def original(self) -> "Order | None":
        """The order that this one replaces, if it is the same customer's."""
        return self.customer.orders.filter(number=self.replaces).first() if self.replaces else None

    def replacements(self) -> models.QuerySet["Order"]:
        return Order.objects.filter(customer=self.customer_id, replaces=self.number).order_by("pk")

    @cached_property
    def tags_by_sku(self) -> dict[str, list[str] | None]:
        """Those of its items' products. One look at an order asks for them several times."""
        tagged = Variant.objects.filter(sku__in=[line.sku for line in self.lines.all()], product__tags__isnull=False)
        return dict(tagged.values_list("sku", "product__tags"))

    def lines_by_reference(self) -> list[tuple[str, "Line"]]:
        """Each line with the name that tools know it by: its SKU, or its position if it has none."""
        return [(line.sku or f"line-{position}", line) for position, line in enumerate(self.lines.all(), 1)]


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    sku = models.CharField(_("SKU"), max_length=200, blank=True)
    name = models.TextField(_("name"))
    options = models.JSONField(_("options"), default=dict, blank=True)
    quantity = models.PositiveIntegerField(_("quantity"))
    unit_price = MoneyField(_("unit price"), null=True, blank=True)
    # What the customer is charged for all its units: after discounts, with tax.
    total = MoneyField(_("charged"), null=True, blank=True)
    shipped_quantity = models.PositiveIntegerField(_("units shipped"), null=True, blank=True)
    digital = models.BooleanField(_("digital"), default=False, db_default=False)

    class Meta:
        ordering = ["id"]
        verbose_name = _("item")
        verbose_name_plural = _("items")

    def __str__(self) -> str:
        return self.name


class Payment(models.Model):
    """A ledger entry. No real money moves here: the shop's own system pays and collects."""

    class Kind(models.TextChoices):
        PAYMENT = "payment", _("Payment")
        REFUND = "refund", _("Refund")

    order = models.ForeignKey(Order, models.CASCADE, related_name="payments")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    amount = MoneyField(_("amount"))
    method = models.CharField(_("payment method"), max_length=200, blank=True)
    # The shop format's `id`: the shop's own, or the one that we gave an entry made here.
    reference = models.CharField(_("ID"), max_length=200, blank=True, default="", db_default="", editable=False)
    at = models.DateTimeField(_("time"), null=True, editable=False)
    made_here = models.BooleanField(_("made here"), default=False, editable=False)

    class Meta:
        ordering = ["id"]
        verbose_name = _("ledger entry")
        verbose_name_plural = _("ledger")
        constraints = [models.CheckConstraint(condition=models.Q(amount__gte=0), name="amount_is_not_negative")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {format_money(self.amount, self.order.currency)}"

    @property
    def signed_amount(self) -> Decimal:
        return self.amount if self.kind == self.Kind.PAYMENT else -self.amount


class Return(models.Model):
    """What has become of some of an order's units: they are sent back, exchanged, or reported as a problem."""

    class Kind(models.TextChoices):
        RETURN = "return", pgettext_lazy("goods sent back", "Return")
        EXCHANGE = "exchange", _("Exchange")
        PROBLEM = "problem", _("Problem report")

    class Status(models.TextChoices):
        REQUESTED = "requested", _("Awaiting review")
        APPROVED = "approved", _("Awaiting the items")
        ACCEPTED = "accepted", _("Accepted")  # It is settled.
        REJECTED = "rejected", _("Rejected")
        LAPSED = "lapsed", pgettext_lazy("a return that never came back", "Lapsed")

    class Problem(models.TextChoices):
        DAMAGED = "damaged", _("Damaged or faulty")
        WRONG_ITEM = "wrong_item", _("Wrong item")
        MISSING_ITEM = "missing_item", _("Missing from the parcel")
        NOT_RECEIVED = "not_received", _("Parcel not received")

    class Remedy(models.TextChoices):
        REPLACEMENT = "replacement", _("Replacement")
        REFUND = "refund", _("Refund")

    OPEN = (Status.REQUESTED, Status.APPROVED)

    order = models.ForeignKey(Order, models.CASCADE, related_name="returns", verbose_name=_("order"))
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.REQUESTED)
    method = models.CharField(_("payment method"), max_length=200, blank=True)
    items = models.JSONField(_("items"))
    reason = models.TextField(_("reason"), blank=True)
    price_difference = MoneyField(_("price difference"), null=True, blank=True)
    # The positions in `items` that staff left out on accepting. `items` stays whole, as imports know a return by it.
    declined = models.JSONField(null=True, editable=False)
    # The terms of staff's answer, if it was given here.
    decision = models.JSONField(null=True, editable=False)
    made_here = models.BooleanField(_("made here"), default=False, editable=False)
    conversation_id = models.UUIDField(null=True, editable=False)

    # A problem report has these, and its evidence is what was known when it was made. An exchange that was refunded
    # instead has that as its remedy.
    problem = models.CharField(_("problem"), max_length=20, choices=Problem, blank=True, default="", db_default="")
    remedy = models.CharField(_("remedy"), max_length=20, choices=Remedy, blank=True, default="", db_default="")
    evidence = models.JSONField(null=True, editable=False)

    # Each is known only if the step was taken here. It is closed when it is settled, rejected or lapses.
    requested_at = models.DateTimeField(null=True, editable=False)
    approved_at = models.DateTimeField(null=True, editable=False)
    reminded_at = models.DateTimeField(null=True, editable=False)
    received_at = models.DateTimeField(null=True, editable=False)
    closed_at = models.DateTimeField(null=True, editable=False)
    # The last day for sending the goods, and the file with the shipping label that staff attached.
    send_by = models.DateField(null=True, editable=False)
    label = models.JSONField(null=True, editable=False)
    tracking_number = models.CharField(_("tracking number"), max_length=100, blank=True, default="", db_default="")

    class Meta:
        ordering = ["id"]
        verbose_name = _("return or exchange")
        verbose_name_plural = _("returns and exchanges")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.order}"

    @property
    def sends_new_items(self) -> bool:
        return self.remedy == self.Remedy.REPLACEMENT if self.remedy else self.kind == self.Kind.EXCHANGE

    def skus_turned_down(self) -> list[str]:
        if self.status == self.Status.REJECTED:
            return [item["sku"] for item in self.items]
        return [self.items[position]["sku"] for position in self.declined or []]

    def skus_taken(self) -> list[str]:
        """One for each unit that is being sent back, or may yet be."""
        if self.status in (self.Status.REJECTED, self.Status.LAPSED):
            return []
        return [item["sku"] for position, item in enumerate(self.items) if position not in (self.declined or [])]
