import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models.customers import Customer
from orders.models.orders import Order, Return
from orders.money import MoneyField


class ShopWrite(models.Model):
    """One thing to be done in the connected shop: a change, a decision on a return, or a refund."""

    class Status(models.TextChoices):
        APPLYING = "applying", _("Under way")
        DONE = "done", _("Done")
        REFUSED = "refused", _("Not made")
        TO_APPROVE = "to_approve", _("Awaiting approval")
        BY_HAND = "by_hand", _("To do in the shop")

    OPEN = (Status.APPLYING, Status.TO_APPROVE, Status.BY_HAND)
    # A refund follows a change, or is staff's own. The second is only ever a task for staff.
    REFUND, CHECK_PAYMENT = "refund", "check_payment"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="shop_writes", verbose_name=_("customer"))
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="shop_writes", verbose_name=_("order"))
    change = models.CharField(_("change"), max_length=40)
    terms = models.JSONField(_("details"))
    amount = MoneyField(_("amount"), null=True)
    follows = models.ForeignKey("self", models.CASCADE, null=True, related_name="refunds")
    # The return that it decides, and the positions in its items that staff left out.
    request = models.ForeignKey(Return, models.SET_NULL, null=True, related_name="shop_writes")
    declined = models.JSONField(default=list)
    actor = models.CharField(_("who"), max_length=220)
    # The member of staff who approved, finished or declined it. A refund with none is automatic.
    decided_by = models.CharField(_("decided by"), max_length=220, blank=True)
    conversation_id = models.UUIDField(_("conversation"), null=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.APPLYING, db_index=True)
    reason = models.TextField(_("reason"), blank=True)
    language = models.CharField(max_length=20, blank=True)  # The customer's, who reads why it was refused.
    created_at = models.DateTimeField(_("time"), auto_now_add=True)

    # What the shop had refunded apart from our writes when this was agreed. If it grows, staff have refunded meanwhile.
    refunded_otherwise = MoneyField(default=0)
    # The order's record as it was read before the first request was sent.
    before = models.JSONField(null=True)
    first_tried_at = models.DateTimeField(null=True)
    # How often it was sent. Raising it is how a worker claims the right to send.
    tries = models.PositiveIntegerField(default=0)
    # Until then the shop may still be working on the last request, so no other is sent.
    in_flight_until = models.DateTimeField(null=True)
    give_up_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        verbose_name = _("change in the shop")
        verbose_name_plural = _("changes in the shop")

    def __str__(self) -> str:
        return f"{self.change} {self.order or self.customer}"

    @property
    def is_review(self) -> bool:
        return self.change in ("accept_return", "reject_return", "accept_exchange", "reject_exchange")
