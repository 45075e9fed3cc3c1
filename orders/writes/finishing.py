"""What is recorded when a write is done, and what it still owes. None of it calls the shop."""

from decimal import Decimal
from uuid import uuid5

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes import CHANGES, OrderChange
from orders.changes.after_delivery import request_for
from orders.changes.base import Actor, record_change
from orders.changes.ledger import UNDOING_CHANGES, Ledger
from orders.changes.replacements import make_here, terms_of_sending
from orders.changes.return_steps import RULES, terms_of_approving
from orders.models import Delivery, Order, Return, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.shops import current_shop
from orders.terms import Replacement, Terms
from orders.writes import refunds
from orders.writes.notes import leave_note_later
from orders.writes.states import Ending, Status, enqueue, move, refuse


def finish(write: ShopWrite, ending: Ending, *, can_refund: bool = True) -> None:
    """The caller holds the customer's lock. `can_refund` says whether the order's gateway can pay money back."""
    order, terms = write.order, Terms.model_validate(write.terms)
    actor = Actor(write.actor, write.conversation_id)
    if write.request and write.is_review:
        record_review(write.request, write, terms)
    elif order and not write.request and write.change in ShopWrite.REQUESTS:
        write.request = adopt(request_for(order, terms, actor))
    write.ending = ending
    move(write, Status.DONE, write.reason if ending == Ending.BY_HAND else "")
    if write.change == ShopWrite.CHECK_PAYMENT:
        return
    made = write.order_made() if write.is_replacement else None
    record_change(customer_id=write.customer_id, order=made or order, actor=actor, terms=terms)
    if order and terms.replacement and not write.is_replacement and not terms.only_asks:
        begin_replacement(write, order, terms.replacement)
    if write.request and terms.approved_at_once and write.request.status == Return.Status.REQUESTED:
        approve_at_once(write, write.request, terms)
    if order and write.change == "cancel_order":
        close_requests(order.shop_writes.all())
    if not order or write.is_local:  # The ledger has its money already.
        return
    leave_note_later(write)
    # A request's refund is owed only once staff accept it.
    moves_no_money = (*ShopWrite.APPROVALS, *ShopWrite.LAPSES, ShopWrite.RETURN_TRACKING)
    if not (write.is_refund or terms.only_asks or write.change in moves_no_money):
        move_money(write, order, terms, can_refund=can_refund)


def begin_replacement(change: ShopWrite, order: Order, replacement: Replacement) -> None:
    shop, terms = current_shop(), terms_of_sending(order, replacement)
    write = ShopWrite(
        id=uuid5(change.pk, terms.change),  # So that its mark in the shop is known again after a restore.
        customer_id=change.customer_id,
        order=order,
        change=terms.change,
        terms=terms.model_dump(mode="json"),
        follows=change,
        actor=change.actor,
        conversation_id=change.conversation_id,
        language=change.language,
        is_local=change.is_local,
    )
    if shop.keeps_here(order, terms):
        replacement.number = make_here(order, replacement).number
        write.terms = terms.model_dump(mode="json")
        finish(write, Ending.MADE_HERE)
    else:
        move(write, Status.APPLYING if shop.can_be_sent(order, terms) else Status.BY_HAND)


def approve_at_once(asking: ShopWrite, request: Return, asked: Terms) -> None:
    """A write of its own, as the shop may take the request and then fail."""
    terms = terms_of_approving(request, asked.units)
    write = ShopWrite(
        id=uuid5(asking.pk, terms.change),  # So that its mark in the shop is known again after a restore.
        customer_id=asking.customer_id,
        order=request.order,
        request=request,
        change=terms.change,
        terms=terms.model_dump(mode="json"),
        actor=RULES,
        conversation_id=asking.conversation_id,
        language=asking.language,
        is_local=asking.is_local,
    )
    if current_shop().keeps_here(request.order, terms, request):
        finish(write, Ending.MADE_HERE)
    else:
        move(write, Status.APPLYING)


def record_review(request: Return, write: ShopWrite, terms: Terms) -> None:
    if write.change in ShopWrite.APPROVALS:
        request.status, request.approved_at, request.send_by = Return.Status.APPROVED, timezone.now(), terms.send_by
        request.save(update_fields=["status", "approved_at", "send_by"])
        return
    if write.change in ShopWrite.LAPSES:
        request.status = Return.Status.LAPSED
    else:
        request.status = Return.Status.ACCEPTED if write.change in ShopWrite.ACCEPTANCES else Return.Status.REJECTED
    request.declined, request.decision, request.closed_at = write.declined, terms.as_data(), timezone.now()
    request.received_at = (write.created_at or request.closed_at) if terms.received else None
    if terms.refund_instead:
        request.remedy, request.price_difference = Return.Remedy.REFUND, None
    request.save(
        update_fields=["status", "declined", "decision", "closed_at", "received_at", "remedy", "price_difference"]
    )


def adopt(asked: Return) -> Return:
    """The shop's own record of the request, which learns here where to answer."""
    skus = sorted(asked.skus_taken())
    candidates = asked.order.returns.filter(kind=asked.kind, conversation_id=None).order_by("-pk")
    request = next((each for each in candidates if sorted(each.skus_taken()) == skus), asked)
    request.conversation_id, request.reason = asked.conversation_id, asked.reason
    request.requested_at = asked.requested_at
    request.save()
    return request


def close_requests(writes: QuerySet[ShopWrite]) -> None:
    """Their order is cancelled. One that may have gone through stays with staff."""
    for write in writes.filter(status=Status.BY_HAND, first_tried_at=None):
        change = CHANGES.get(write.change)
        if change and issubclass(change, OrderChange) and Order.Status.CANCELLED not in change.statuses:
            with translation.override(write.language or translation.get_language()):
                reason = _("Order %(number)s is cancelled.") % {"number": write.terms["order_number"]}
            write.decided_by = ""
            refuse(write, Ending.LAPSED, reason)


def move_money(write: ShopWrite, order: Order, terms: Terms, *, can_refund: bool) -> None:
    """Begin the change's refund, and ask staff about any money that is not as it was agreed."""
    by_hand = write.ending == Ending.BY_HAND
    doubt = "" if by_hand else doubt_about_payment(write, order, terms)
    doubt = doubt or doubt_about_record(write, order, terms)
    refund = refunds.refund_after(write, order)
    if refund and refunds.is_made_already(refund, order):
        finish(refund, Ending.FOUND)
    elif refund:
        # Staff who made the change themselves may have paid it back too.
        status, reason = refunds.route(refund, order, can_refund=can_refund, needs_approval=by_hand or bool(doubt))
        move(refund, status, reason)
    if doubt:
        check = Terms(change=ShopWrite.CHECK_PAYMENT, order_number=order.number, currency=order.currency)
        task = ShopWrite(
            customer_id=write.customer_id,
            order=order,
            change=check.change,
            terms=check.model_dump(mode="json"),
            actor=write.actor,
            conversation_id=write.conversation_id,
        )
        move(task, Status.BY_HAND, doubt)
        enqueue(task, Delivery.WRITE_REPORT)


def doubt_about_payment(write: ShopWrite, order: Order, terms: Terms) -> str:
    owed = terms.sum_of("payment")
    if owed:
        return _("Collect %(amount)s from the customer.") % {"amount": format_money(owed, order.currency)}
    if write.is_replacement and terms.replacement:
        return doubt_about_total(write.order_made() or order, terms.replacement.to_pay)
    expected = Decimal(write.before["total"]) if terms.address and write.before else terms.total
    return doubt_about_total(order, expected)


def doubt_about_total(order: Order, expected: Decimal | None) -> str:
    if expected is None or expected == order.total:
        return ""
    message = _("The shop made the total %(total)s, but the customer agreed to %(agreed)s. Settle the difference.")
    return message % {
        "total": format_money(order.total, order.currency),
        "agreed": format_money(expected, order.currency),
    }


def doubt_about_record(write: ShopWrite, order: Order, terms: Terms) -> str:
    """A shop may lower its record of the payment when staff edit the order, and later refunds then come out short."""
    done = order.shop_writes.filter(change__in=UNDOING_CHANGES, status=Status.DONE, is_local=False)
    paid = ZERO
    for earlier in done.exclude(pk=write.pk):
        agreed = Terms.model_validate(earlier.terms)
        if agreed.total and agreed.sum_of("refund"):
            paid = max(paid, agreed.total + agreed.sum_of("refund"))
    shown = Ledger(order).sum_of("payment")
    if terms.address or write.is_replacement or shown >= paid:
        return ""
    message = _("The customer paid %(paid)s, but the shop now shows %(shown)s. Check whether more is owed to them.")
    return message % {"paid": format_money(paid, order.currency), "shown": format_money(shown, order.currency)}
