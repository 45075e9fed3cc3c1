"""How a write begins, and what staff can do with one that waits for them. See docs/run/connectors.md.

Whoever begins a write holds the customer's lock, in a transaction, and reports how far it got.
"""

from collections.abc import Sequence
from uuid import UUID, uuid4, uuid5

from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes import CHANGES
from orders.changes.after_delivery import Review, terms_of_accepting, terms_of_review
from orders.changes.base import Actor, BuiltInChange, Decision, require_no_write_under_way
from orders.changes.contact import ChangeContactDetails, store_details
from orders.changes.ledger import Ledger
from orders.changes.refund_limit import require_within_limit
from orders.changes.return_steps import terms_of_approving
from orders.common.errors import Refused
from orders.models import Order, Return, ShopWrite
from orders.selectors import get_order
from orders.shops import current_shop
from orders.terms import Terms
from orders.writes import refunds
from orders.writes.finishing import finish
from orders.writes.notes import leave_note_later
from orders.writes.settling import require_cancelled
from orders.writes.states import Ending, Status, locked, move, refuse

TO_TRY_AGAIN = (Status.BY_HAND, Status.IN_DOUBT)
WRITE_IDS = UUID("6f1c0b52-8f0e-4a57-9d43-52c1b7a3e9d4")


def begin(decision: Decision) -> ShopWrite:
    """Make a confirmed change at once, or else leave it for the outbox or for staff."""
    terms, customer = decision.terms, decision.customer
    order = get_order(customer=customer, number=terms.order_number) if terms.order_number else None
    write = new_write(customer.pk, order, terms, decision.actor)
    if current_shop().keeps_here(order, terms) and not terms.by_staff:
        write.order = decision.change.carry_out(customer, terms, decision.actor)
        write.terms = terms.model_dump(mode="json")  # Its movements have their IDs now.
        if order and terms.change in ShopWrite.REQUESTS:
            write.request = order.returns.latest("pk")
        finish(write, Ending.MADE_HERE)
        return write
    status, reason = Status.APPLYING, ""
    if order and write.is_refund:
        status, reason = refunds.route(write, order, can_refund=not terms.by_staff)
    if terms.by_staff:
        leave_to_staff(write, reason)
    else:
        move(write, status, reason)
    return write


def begin_review(request: Return, review: Review, actor: Actor) -> ShopWrite:
    """The same for staff's answer to a return or an exchange."""
    order = Order.objects.select_for_update(no_key=True).get(pk=request.order_id)
    request = order.returns.get(pk=request.pk)
    terms = terms_of_review(request, review)
    require_within_limit(actor, terms)
    return begin_step(request, terms, actor, declined=sorted(review.declined) if review.accept else [])


def begin_approval(request: Return, actor: Actor, *, note: str = "", label: object = None) -> ShopWrite:
    """The customer is to send the goods, perhaps with a shipping `label`."""
    order = Order.objects.select_for_update(no_key=True).get(pk=request.order_id)
    request = order.returns.get(pk=request.pk)
    terms = terms_of_approving(request, terms_of_accepting(request).units, note)
    request.label = label
    request.save(update_fields=["label"])
    return begin_step(request, terms, actor)


def begin_step(request: Return, terms: Terms, actor: Actor, *, declined: Sequence[int] = ()) -> ShopWrite:
    order = request.order
    if request.shop_writes.filter(status__in=ShopWrite.OPEN).exists():
        raise Refused(_("This request has already been decided."))
    require_no_write_under_way(order)
    shop, write = current_shop(), new_write(order.customer_id, order, terms, actor)
    write.request = request
    write.declined = list(declined)
    if shop.keeps_here(order, terms, request):
        if write.is_local:
            Ledger(order).write(terms.movements)
            write.terms = terms.model_dump(mode="json")  # Its movements have their IDs now.
        finish(write, Ending.MADE_HERE)
        return write
    # Noted now, or the part that the shop comes to list would be taken for another return.
    request.declined = write.declined
    request.save(update_fields=["declined"])
    if shop.can_be_sent(order, terms):
        move(write, Status.APPLYING)
    else:
        leave_to_staff(write)
    return write


def new_id(order: Order | None, terms: Terms) -> UUID:
    """It is the write's mark in the shop. The same write, made again after a restore from a backup, gets the same."""
    if not (order and order.shop_id):
        return uuid4()
    return uuid5(WRITE_IDS, f"{order.shop_id} {order.shop_writes.count()} {terms.model_dump_json()}")


def new_write(customer_id: str, order: Order | None, terms: Terms, actor: Actor) -> ShopWrite:
    refund = terms.sum_of("refund")
    return ShopWrite(
        id=new_id(order, terms),
        customer_id=customer_id,
        order=order,
        change=terms.change,
        terms=terms.model_dump(mode="json"),
        amount=refund if terms.change == ShopWrite.REFUND else None,
        actor=actor.name,
        decided_by=actor.name if refund and actor.may_refund(refund, terms.currency) else "",
        conversation_id=actor.conversation_id,
        language=translation.get_language() or "",
        is_local=not current_shop().moves_money,
        refunded_otherwise=Ledger(order).refunded_otherwise() if order else 0,
    )


def leave_to_staff(write: ShopWrite, reason: str = "") -> None:
    move(write, Status.BY_HAND, reason)
    leave_note_later(write)


def approve(write: ShopWrite, actor: Actor) -> None:
    """The amount is checked against the shop once more before it is sent."""
    with locked(write) as current:
        if current.status == Status.TO_APPROVE:
            current.decided_by = actor.name
            move(current, Status.APPLYING)


def require_look_at_gateway(write: ShopWrite, looked_after: int | None) -> None:
    """`looked_after` is its `tries` when staff said that they had looked, so that one look answers for one try."""
    if write.status == Status.IN_DOUBT and looked_after != write.tries:
        raise Refused(_("This refund may have been paid. Look at the payment gateway first, and say that you have."))


def mark_done(write: ShopWrite, actor: Actor, *, looked_after: int | None = None, answer: str = "") -> None:
    """Staff have done it in the shop, and the next reading brings the result."""
    if write.order and write.change == "cancel_order" and write.status in ShopWrite.WITH_STAFF:
        require_cancelled(write.order)
    with locked(write) as current:
        if current.status in ShopWrite.WITH_STAFF:
            require_look_at_gateway(current, looked_after)
            current.decided_by = actor.name
            if current.change == ChangeContactDetails.name:  # The shop may have no record of a guest to read.
                store_details(current.customer, Terms.model_validate(current.terms))
            elif current.change == ShopWrite.INVOICE:
                current.reason = answer
            elif current.is_local:
                follow_in_our_copy(current)
            finish(current, Ending.BY_HAND)


def follow_in_our_copy(write: ShopWrite) -> None:
    """Or the customer could ask again until the next import. If the order has moved on, that import decides."""
    terms, change = Terms.model_validate(write.terms), CHANGES.get(write.change)
    order = Order.objects.select_for_update(no_key=True).filter(pk__in=[write.order_id], shop_id=None).first()
    if order and change and issubclass(change, BuiltInChange) and change.basis(order) == terms.basis:
        change.model_construct(order_number=order.number).write(order, terms, Actor(write.actor, write.conversation_id))
        write.order = order


def decline(write: ShopWrite, actor: Actor, reason: str, *, looked_after: int | None = None) -> None:
    with locked(write) as current:
        if current.status in ShopWrite.WITH_STAFF:
            require_look_at_gateway(current, looked_after)
            current.decided_by = actor.name
            refuse(current, Ending.DECLINED, reason)


def can_try_again(write: ShopWrite) -> bool:
    terms = Terms.model_validate(write.terms)
    return write.status in TO_TRY_AGAIN and not terms.by_staff and current_shop().can_be_sent(write.order, terms)


def try_again(write: ShopWrite, actor: Actor, *, looked_after: int | None = None) -> None:
    """It starts by looking whether an earlier try has landed."""
    with locked(write) as current:
        if current.status not in TO_TRY_AGAIN:
            return
        require_look_at_gateway(current, looked_after)
        if not (current.order and can_try_again(current)):
            raise Refused(_("This can only be done by hand in the shop."))
        require_no_write_under_way(current.order)
        # Or trying their own change again would approve its refund.
        if actor.may_refund(Terms.model_validate(current.terms).sum_of("refund"), current.order.currency):
            current.decided_by = actor.name
        move(current, Status.APPLYING)
