"""How a write to the connected shop begins, and what staff can do with one. See docs/run/connectors.md."""

from collections.abc import Collection
from contextlib import suppress

from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes import shop
from orders.changes.after_delivery import SendBack
from orders.changes.base import Actor, Decision, require_no_write_under_way
from orders.common.errors import Refused
from orders.models import Order, Return, ShopWrite
from orders.selectors import get_order
from orders.shops import connected_shop
from orders.shops.base import ShopUnavailable, Unreadable
from orders.terms import Terms
from orders.writes import refunds, sending
from orders.writes.notes import leave_note_later
from orders.writes.outcomes import LISTENERS, finish, locked, move, record_done, save_and_queue  # noqa: F401

Status = ShopWrite.Status
WITH_STAFF = (Status.TO_APPROVE, Status.BY_HAND)


def goes_to_the_shop(decision: Decision) -> bool:
    return connected_shop() is not None


def begin(decision: Decision) -> ShopWrite:
    """The caller holds the customer's lock, in a transaction. A return that the shop cannot hold is done at once."""
    terms, customer = decision.terms, decision.customer
    order = get_order(customer=customer, number=terms.order_number) if terms.order_number else None
    write = new_write(customer.pk, order, terms, decision.actor)
    if order and isinstance(decision.change, SendBack) and not shop.can_make(order, terms):
        decision.change.write(order, terms, decision.actor)
        write.request = order.returns.latest("pk")
        record_done(write)
        return write
    if order and terms.change == ShopWrite.REFUND:
        write.amount = refunds.refund_in(terms)
        refunds.route(write, order, can_refund=not terms.by_staff)
    return start(write, by_staff=terms.by_staff)


def begin_review(
    request: Return, terms: Terms, *, accept: bool, actor: Actor, declined: Collection[int] = ()
) -> ShopWrite:
    """The caller holds the customer's lock. The decision on a return that lives only here is done at once."""
    request.refresh_from_db()
    order, connector = request.order, connected_shop()
    is_being_decided = request.shop_writes.filter(status__in=ShopWrite.OPEN).exists()
    if request.status != Return.Status.REQUESTED or is_being_decided:
        raise Refused(_("This request has already been decided."))
    require_no_write_under_way(order)
    write = new_write(order.customer_id, order, terms, actor)
    write.request, write.declined = request, sorted(declined) if accept else []
    if request.made_here or not (order.shop_id and connector and "accept_return" in connector.changes):
        record_done(write)
        return write
    # Noted now, or the part that the shop comes to list would be taken for another return.
    request.declined = write.declined
    request.save(update_fields=["declined"])
    return start(write, by_staff=not shop.can_make(order, terms))


def new_write(customer_id: str, order: Order | None, terms: Terms, actor: Actor) -> ShopWrite:
    approves_refund = (amount := refunds.refund_in(terms)) and actor.may_refund(amount)
    return ShopWrite(
        customer_id=customer_id,
        order=order,
        change=terms.change,
        terms=terms.model_dump(mode="json"),
        actor=actor.name,
        decided_by=actor.name if approves_refund else "",
        conversation_id=actor.conversation_id,
        language=translation.get_language() or "",
        refunded_otherwise=refunds.refunded_otherwise(order) if order else 0,
    )


def start(write: ShopWrite, *, by_staff: bool) -> ShopWrite:
    if by_staff:
        write.status = Status.BY_HAND
        leave_note_later(write)
    save_and_queue(write)
    return write


def approve(write: ShopWrite, actor: Actor) -> None:
    """The amount is checked against the shop once more before it is sent."""
    with locked(write) as current:
        if current.status == Status.TO_APPROVE:
            current.decided_by = actor.name
            move(current, Status.APPLYING)


def mark_done(write: ShopWrite, actor: Actor) -> None:
    """Staff have done it in the shop, and the next reading brings the result."""
    if write.change == "cancel_order" and write.status in WITH_STAFF:
        require_cancelled(write)
    with locked(write) as current:
        if current.status in WITH_STAFF:
            current.decided_by = actor.name
            finish(current, by_hand=True)


def require_cancelled(write: ShopWrite) -> None:
    """If the shop does not answer, the last reading counts."""
    if not (write.order and write.order.shop_id and (connector := connected_shop())):
        return
    with suppress(ShopUnavailable, Unreadable):
        sending.read(connector, write)
    write.order.refresh_from_db()
    if write.order.status != Order.Status.CANCELLED:
        raise Refused(refunds.not_cancelled(write.order))


def decline(write: ShopWrite, actor: Actor, reason: str) -> None:
    with locked(write) as current:
        if current.status in WITH_STAFF:
            current.decided_by = actor.name
            move(current, Status.REFUSED, reason)


def can_try_again(write: ShopWrite) -> bool:
    if write.status != Status.BY_HAND or not write.order:
        return False
    terms = Terms.model_validate(write.terms)
    return not terms.by_staff and shop.can_make(write.order, terms)


def try_again(write: ShopWrite, actor: Actor) -> None:
    """It starts by looking whether an earlier try has landed."""
    with locked(write) as current:
        if current.status != Status.BY_HAND:
            return
        if not (current.order and can_try_again(current)):
            raise Refused(_("This can only be done by hand in the shop."))
        require_no_write_under_way(current.order)
        # Or trying their own change again would approve its refund.
        if actor.may_refund(refunds.refund_in(Terms.model_validate(current.terms))):
            current.decided_by = actor.name
        move(current, Status.APPLYING)
