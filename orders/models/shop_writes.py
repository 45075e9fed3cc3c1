import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models.customers import Customer
from orders.models.orders import Order, Return
from orders.money import MoneyField


class ShopWrites(models.QuerySet["ShopWrite"]):
    def with_staff(self) -> "ShopWrites":
        return self.filter(status__in=ShopWrite.WITH_STAFF)


class ShopWrite(models.Model):
    """One thing to be done in the shop: a confirmed change, a decision on a return, a refund or a replacement."""

    class Status(models.TextChoices):
        APPLYING = "applying", _("Under way")
        DONE = "done", _("Done")
        REFUSED = "refused", _("Not made")
        TO_APPROVE = "to_approve", _("Awaiting approval")
        BY_HAND = "by_hand", _("To do in the shop")
        # Only a refund has these, as only money must never be sent a second time.
        SENT = "sent", _("Sent")  # The request has left, or is about to.
        PENDING = "pending", _("Sent, pending")  # The gateway has it, and has not paid it yet.
        IN_DOUBT = "in_doubt", _("In doubt")  # Only the gateway's own records can say whether it was paid.

    class Ending(models.TextChoices):
        """How it came to be done or refused."""

        MADE_HERE = "made_here"  # In our own tables, at once.
        SENT = "sent"  # We sent it, and the shop then showed it.
        FOUND = "found"  # The shop had it already.
        BY_HAND = "by_hand"  # Staff did it. The shop may never show a refund that they paid.
        LAPSED = "lapsed"  # Its terms no longer held.
        DECLINED = "declined"  # By staff.

    UNDER_WAY = (Status.APPLYING, Status.SENT)
    WITH_STAFF = (Status.TO_APPROVE, Status.BY_HAND, Status.IN_DOUBT)
    WAITING = (Status.PENDING, *WITH_STAFF)
    OPEN = (*UNDER_WAY, *WAITING)
    # A refund follows a change, or is staff's own. The second is only ever a task for staff.
    REFUND, CHECK_PAYMENT = "refund", "check_payment"
    # It follows a change whose terms hold one, and makes the new order.
    REPLACEMENT = "replacement"
    # Sending goods back begins with the customer's request. It may be approved, and ends in one of the other three.
    REQUESTS = ("request_return", "request_exchange", "report_problem", "send_replacement")
    ACCEPTANCES = ("accept_return", "accept_exchange", "accept_problem")
    REJECTIONS = ("reject_return", "reject_exchange", "reject_problem")
    APPROVALS, LAPSES = ("approve_return", "approve_exchange"), ("lapse_return", "lapse_exchange")
    RETURN_TRACKING = "add_return_tracking"
    # The first changes nothing in the shop, and only its refund is sent. The second is always for staff to answer.
    APPLY_CODE, INVOICE = "apply_discount_code", "request_invoice"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="shop_writes", verbose_name=_("customer"))
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="shop_writes", verbose_name=_("order"))
    change = models.CharField(_("change"), max_length=40)
    terms = models.JSONField(_("details"))
    amount = MoneyField(_("amount"), null=True)
    follows = models.ForeignKey("self", models.CASCADE, null=True, related_name="follow_ups")
    # The return that it decides, and the positions in its items that staff left out.
    request = models.ForeignKey(Return, models.SET_NULL, null=True, related_name="shop_writes")
    declined = models.JSONField(default=list)
    actor = models.CharField(_("who"), max_length=220)
    # The member of staff who approved, finished or declined it. A refund with none is automatic.
    decided_by = models.CharField(_("decided by"), max_length=220, blank=True)
    conversation_id = models.UUIDField(_("conversation"), null=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.APPLYING, db_index=True)
    ending = models.CharField(max_length=10, choices=Ending, blank=True, default="", db_default="")
    reason = models.TextField(_("reason"), blank=True)
    # No shop was connected, so its money is only recorded in our ledger and no refund follows it.
    is_local = models.BooleanField(default=False, db_default=False)
    # The customer and staff have yet to be told of its present status.
    awaits_report = models.BooleanField(default=False, db_default=False)
    language = models.CharField(max_length=20, blank=True)  # The customer's, who reads why it was refused.
    created_at = models.DateTimeField(_("time"), auto_now_add=True)

    # What the shop had refunded apart from our writes when this was agreed. If it grows, staff have refunded meanwhile.
    refunded_otherwise = MoneyField(default=0)
    # The order's record as it was read before the first request was sent.
    before = models.JSONField(null=True)
    first_tried_at = models.DateTimeField(null=True)
    # How often it was sent. Raising it is how a worker claims the right to send.
    tries = models.PositiveIntegerField(default=0)
    # A try that the shop shows and a restore from a backup has lost here, once this refund has accounted for it.
    lost_try = models.CharField(max_length=60, blank=True, default="", db_default="")
    # Until then the shop may still be working on the last request, so no other is sent.
    in_flight_until = models.DateTimeField(null=True)
    # When the present round of tries ends, and staff take over.
    give_up_at = models.DateTimeField(null=True)

    objects = ShopWrites.as_manager()

    class Meta:
        ordering = ["created_at"]
        verbose_name = _("change in the shop")
        verbose_name_plural = _("changes in the shop")

    def __str__(self) -> str:
        return f"{self.change} {self.order or self.customer}"

    @property
    def is_review(self) -> bool:
        return self.change in (*self.APPROVALS, *self.ACCEPTANCES, *self.REJECTIONS, *self.LAPSES)

    @property
    def is_refund(self) -> bool:
        return self.change == self.REFUND

    @property
    def is_replacement(self) -> bool:
        return self.change == self.REPLACEMENT

    @property
    def refunds(self) -> models.QuerySet["ShopWrite"]:
        return self.follow_ups.filter(change=self.REFUND)

    def order_made(self) -> Order | None:
        """Of a replacement that is done, unless staff made it by hand."""
        return self.customer.orders.filter(number__in=[self.terms["replacement"].get("number")]).first()
