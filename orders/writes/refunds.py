"""How much a refund may be, and who must agree to it. Callers hold the customer's lock."""

from decimal import Decimal

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext as _

from orders.changes.ledger import Ledger
from orders.models import Order, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Terms

Status = ShopWrite.Status


def paid_by_hand(order: Order) -> Decimal:
    """Refunds that were finished while with staff, which clears `give_up_at`. The shop may never list them."""
    done = order.shop_writes.filter(change=ShopWrite.REFUND, status=Status.DONE, give_up_at=None)
    return sum((refund.amount or ZERO for refund in done.exclude(decided_by="")), ZERO)


def refunded_otherwise(order: Order) -> Decimal:
    """What the shop lists beyond the refunds that are known to be ours."""
    ledger = Ledger(order)
    return max(ZERO, ledger.sum_of("refund") - ledger.refund_writes(Status.DONE) + paid_by_hand(order))


def refunded_meanwhile(write: ShopWrite, order: Order) -> Decimal:
    return max(ZERO, refunded_otherwise(order) - write.refunded_otherwise)


def unrefunded(order: Order) -> Decimal:
    """Unlike the ledger's net, it includes the refunds that wait."""
    ledger = Ledger(order)
    return max(ZERO, ledger.sum_of("payment") - max(ledger.sum_of("refund"), ledger.refund_writes(Status.DONE)))


def is_made_already(refund: ShopWrite, order: Order) -> bool:
    """Only if it is certain. A new refund in the shop may be the late record of one that was paid by hand."""
    ledger, amount = Ledger(order), refund.amount or ZERO
    is_all_back = not unrefunded(order) and ledger.sum_of("refund") >= ledger.refund_writes(Status.DONE) + amount
    unlisted = max(ZERO, paid_by_hand(order) - refund.refunded_otherwise)
    return is_all_back or refunded_meanwhile(refund, order) - unlisted >= amount


def obstacle(refund: ShopWrite, order: Order) -> str:
    """Why it cannot be sent as it was agreed, whoever approves it."""
    is_for_cancelling = order.shop_id and refund.follows and refund.follows.change == "cancel_order"
    if is_for_cancelling and order.status != Order.Status.CANCELLED:
        return not_cancelled(order)
    owed, left = (refund.amount or ZERO) - refunded_meanwhile(refund, order), unrefunded(order)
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


def not_cancelled(order: Order) -> str:
    message = _("The shop does not show this order as cancelled (%(status)s). Cancel it there first, or decline this.")
    return message % {"status": order.get_status_display()}


def refund_in(terms: Terms) -> Decimal:
    return sum((movement.amount or ZERO for movement in terms.movements if movement.kind == "refund"), ZERO)


def set_amount(refund: ShopWrite, amount: Decimal) -> None:
    """Its terms follow, as the history and the note show them."""
    terms, left, movements = Terms.model_validate(refund.terms), amount, []
    for movement in terms.movements:
        if movement.kind == "refund" and (share := min(left, movement.amount or ZERO)):
            movements.append(movement.model_copy(update={"amount": share}))
            left -= share
    refund.amount, refund.terms = amount, terms.model_copy(update={"movements": movements}).model_dump(mode="json")


def is_within_the_limit(order: Order, amount: Decimal) -> bool:
    """Counted over the order, or removing its items one by one would get round the limit."""
    was_sent = Q(status=Status.APPLYING) | Q(first_tried_at__isnull=False)
    automatic = order.shop_writes.filter(was_sent, change=ShopWrite.REFUND, decided_by="")
    return amount + sum(each.amount or ZERO for each in automatic) <= Decimal(str(settings.SUPPORT_AUTO_REFUND_UP_TO))


def cannot_be_sent() -> str:
    return _("This refund cannot be sent through the payment gateway. Pay it by hand.")


def route(refund: ShopWrite, order: Order, *, can_refund: bool = True, needs_approval: bool = False) -> None:
    """Give a refund that is not saved yet its first status."""
    methods = {movement.method.code for movement in Terms.model_validate(refund.terms).movements}
    if reason := obstacle(refund, order):
        refund.status, refund.reason = Status.TO_APPROVE, reason
    elif not (can_refund and order.shop_id and methods <= {"", *Ledger(order).payers}):
        refund.status, refund.reason = Status.BY_HAND, cannot_be_sent()
    elif needs_approval:
        refund.status = Status.TO_APPROVE
    elif (refund.follows or refund).decided_by == refund.actor:
        refund.decided_by = refund.actor
    elif not is_within_the_limit(order, refund.amount or ZERO):
        refund.status = Status.TO_APPROVE


def refund_after(write: ShopWrite, order: Order) -> ShopWrite | None:
    """What a change that is done still owes, if anything. It is not saved yet."""
    terms = Terms.model_validate(write.terms)
    if not (amount := refund_in(terms)):
        return None
    own_terms = Terms(
        change=ShopWrite.REFUND,
        order_number=order.number,
        currency=order.currency,
        units=[unit for unit in terms.units if not unit.new],
        movements=terms.movements,
    )
    refund = ShopWrite(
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
    return None if not Ledger(order).net and is_made_already(refund, order) else refund
