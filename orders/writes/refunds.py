"""How much a refund may be, and who must agree to it. Callers hold the customer's lock."""

from decimal import Decimal
from uuid import uuid5

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext as _

from orders.allowances import allowance
from orders.changes.ledger import Ledger
from orders.gifts import is_goodwill
from orders.models import Order, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.shops.base import RefundTry
from orders.terms import Terms
from orders.writes.states import Status


def obstacle(refund: ShopWrite, order: Order) -> str:
    """Why it cannot be sent as it was agreed, whoever approves it."""
    is_for_cancelling = order.shop_id and refund.follows and refund.follows.change == "cancel_order"
    if is_for_cancelling and order.status != Order.Status.CANCELLED:
        return not_cancelled(order)
    ledger = Ledger(order)
    owed, left = (refund.amount or ZERO) - ledger.refunded_since(refund), ledger.unrefunded()
    if left and left >= owed:
        return ""
    message = _(
        "The customer was promised %(amount)s, but the shop shows only %(left)s that can be refunded. "
        "Check what was paid, then pay it by hand or decline it."
    )
    return message % {
        "amount": format_money(refund.amount or ZERO, order.currency),
        "left": format_money(left, order.currency),
    }


def is_made_already(refund: ShopWrite, order: Order) -> bool:
    """While another refund may have been paid, what the shop has refunded meanwhile may be that one."""
    others = order.shop_writes.filter(change=ShopWrite.REFUND, status__in=ShopWrite.WAITING).exclude(pk=refund.pk)
    return Ledger(order).shows(refund) and not others.exclude(first_tried_at=None).exists()


def is_lost(last_try: RefundTry, order: Order) -> bool:
    """Whether nothing here explains it, as after a restore from a backup."""
    for refund in order.shop_writes.filter(change=ShopWrite.REFUND):
        is_its_own = str(refund.pk) == last_try.key and (
            last_try.number <= refund.tries or refund.status == Status.DONE
        )
        if is_its_own or refund.lost_try == str(last_try):
            return False
    return True


def not_cancelled(order: Order) -> str:
    message = _("The shop does not show this order as cancelled (%(status)s). Cancel it there first, or decline this.")
    return message % {"status": order.get_status_display()}


def set_amount(refund: ShopWrite, amount: Decimal) -> None:
    """Its terms follow, as the history and the note show them."""
    terms, left, movements = Terms.model_validate(refund.terms), amount, []
    for movement in terms.movements:
        share = min(left, movement.amount or ZERO)
        if movement.kind == "refund" and share:
            movements.append(movement.model_copy(update={"amount": share}))
            left -= share
    refund.amount, refund.terms = amount, terms.model_copy(update={"movements": movements}).model_dump(mode="json")


def cannot_be_sent() -> str:
    return _("This refund cannot be sent through the payment gateway. Pay it by hand.")


def beyond_the_charge(refund: ShopWrite, order: Order) -> str:
    """A shop may raise its record of the payment when the order is edited, although nothing more was charged."""
    first = order.shop_writes.filter(before__isnull=False).order_by("created_at").first()
    entries = first.before.get("payments", []) if first and first.before else []
    charged = sum((Decimal(entry["amount"]) for entry in entries if entry["kind"] == "payment"), ZERO)
    ledger = Ledger(order)
    total = ledger.sum_of("refund") + ledger.promised() + (refund.amount or ZERO)
    if not charged or ledger.sum_of("payment") <= charged or total <= charged:
        return ""
    message = _(
        "Refunds would come to %(total)s, but the customer had paid %(charged)s before the order was changed. "
        "Approve this only if they have paid more since."
    )
    return message % {"total": format_money(total, order.currency), "charged": format_money(charged, order.currency)}


def route(
    refund: ShopWrite, order: Order, *, can_refund: bool = True, needs_approval: bool = False
) -> tuple[Status, str]:
    """The status that a new refund starts with, and why."""
    reason = obstacle(refund, order)
    if reason:
        return Status.TO_APPROVE, reason
    methods = {movement.method.code for movement in Terms.model_validate(refund.terms).movements}
    if not (can_refund and order.shop_id and methods <= {"", *Ledger(order).payers}):
        return Status.BY_HAND, cannot_be_sent()
    reason = beyond_the_charge(refund, order)
    if reason:
        return Status.TO_APPROVE, reason
    unexplained = Ledger(order).refunded_otherwise()
    if refund.refunded_otherwise and unexplained:  # One that has come since it was agreed is judged before sending.
        message = _(
            "The shop shows %(amount)s refunded for this order, of which there is no record here. "
            "Approve this only if it is owed as well."
        )
        return Status.TO_APPROVE, message % {"amount": format_money(unexplained, order.currency)}
    if needs_approval:
        return Status.TO_APPROVE, ""
    if (refund.follows or refund).decided_by == refund.actor:  # Their own limit covers it.
        refund.decided_by = refund.actor
        return Status.APPLYING, ""
    if refund.follows and refund.follows.decided_by and refund.follows.terms.get("gift"):
        refund.decided_by = refund.follows.decided_by  # The refund is all that they allowed.
        return Status.APPLYING, ""
    if is_goodwill(refund):
        return Status.APPLYING, ""
    # Counted over the order, or removing its items one by one would get round the limit.
    was_sent = Q(status=Status.APPLYING) | Q(first_tried_at__isnull=False)
    automatic = order.shop_writes.filter(was_sent, change=ShopWrite.REFUND, decided_by="")
    total = sum(each.amount or ZERO for each in [refund, *automatic] if not is_goodwill(each))
    if total > allowance(settings.SUPPORT_AUTO_REFUND_UP_TO, order.currency):
        return Status.TO_APPROVE, ""
    return Status.APPLYING, ""


def refund_after(write: ShopWrite, order: Order) -> ShopWrite | None:
    """What a change that is done still owes, if anything. It is not saved yet."""
    terms = Terms.model_validate(write.terms)
    amount = terms.sum_of("refund")
    if not amount:
        return None
    own_terms = Terms(
        change=ShopWrite.REFUND,
        order_number=order.number,
        currency=order.currency,
        # A shop takes the units that a refund names for a return, and after a problem none come back.
        units=[] if terms.report else [unit for unit in terms.units if not unit.new],
        movements=terms.movements,
        declined=terms.declined,
        was_approved=terms.was_approved,
        restock=terms.restock,
    )
    refund = ShopWrite(
        id=uuid5(write.pk, ShopWrite.REFUND),  # So that its mark in the shop is known again after a restore.
        customer_id=write.customer_id,
        order=order,
        change=ShopWrite.REFUND,
        terms=own_terms.model_dump(mode="json"),
        follows=write,
        actor=write.actor,
        conversation_id=write.conversation_id,
        language=write.language,
        refunded_otherwise=write.refunded_otherwise,
    )
    set_amount(refund, amount)
    return refund
