"""What is recorded here when a write moves on. None of it calls the shop, or writes to the ledger."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes import CHANGES, OrderChange
from orders.changes.after_delivery import record_review, request_for
from orders.changes.base import Actor, lock_customer, record_change
from orders.changes.ledger import UNDOING_CHANGES, Ledger
from orders.common.text import storable
from orders.models import Delivery, Order, Return, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.shops import connected_shop
from orders.shops.base import ShopOrder, ShopUnavailable
from orders.terms import Terms
from orders.writes import refunds
from orders.writes.notes import as_given_to_connector, leave_note_later

Status = ShopWrite.Status
OUTBOX_KIND = "shop_write"
# Each is called with a write whose status has changed, in that transaction and under the customer's lock.
LISTENERS: list[Callable[[ShopWrite], None]] = []


@contextmanager
def locked(write: ShopWrite) -> Iterator[ShopWrite]:
    """The write as it is now. Every change to one is made under its customer's lock."""
    with transaction.atomic():
        lock_customer(write.customer_id)
        yield ShopWrite.objects.get(pk=write.pk)


def save_and_queue(write: ShopWrite) -> None:
    write.save()
    if write.status == Status.APPLYING:
        Delivery.objects.create(
            kind=OUTBOX_KIND, subject=f"order {write.order}", event=write.change, body=str(write.pk)
        )


def tell_listeners(write: ShopWrite) -> None:
    for listener in LISTENERS:
        listener(write)


def move(write: ShopWrite, status: Status, reason: str = "") -> None:
    write.status, write.reason, write.give_up_at = status, storable(reason), None
    if status == Status.REFUSED and write.is_review:
        Return.objects.filter(pk=write.request_id or 0, decision=None).update(declined=None)
    save_and_queue(write)
    tell_listeners(write)


def finish(write: ShopWrite, *, can_refund: bool = True, by_hand: bool = False) -> None:
    record_done(write, can_refund=can_refund, by_hand=by_hand)
    tell_listeners(write)


def record_done(write: ShopWrite, *, can_refund: bool = True, by_hand: bool = False) -> None:
    write.status, write.reason = Status.DONE, write.reason if by_hand else ""
    terms, order, actor = Terms.model_validate(write.terms), write.order, Actor(write.actor, write.conversation_id)
    if write.request and write.is_review:
        record_review(write.request, terms, accept=write.change.startswith("accept_"), declined=write.declined)
    elif order and not write.request and write.change in ("request_return", "request_exchange"):
        write.request = adopt(request_for(order, terms, actor))
    write.save()
    if write.change == ShopWrite.CHECK_PAYMENT:
        return
    record_change(customer_id=write.customer_id, order=order, actor=actor, terms=terms)
    leave_note_later(write)
    # A request's refund is owed only once staff accept it.
    if not order or write.change in (ShopWrite.REFUND, "request_return", "request_exchange"):
        return
    if write.change == "cancel_order":
        close_requests(order.shop_writes.all())
    doubt = ("" if by_hand else doubt_about_payment(write, order, terms)) or doubt_about_record(write, order, terms)
    if refund := refunds.refund_after(write, order):
        # Staff who made the change themselves may have paid it back too.
        refunds.route(refund, order, can_refund=can_refund, needs_approval=by_hand or bool(doubt))
        save_and_queue(refund)
    if doubt:
        ask_staff_to_check(write, order, doubt)


def adopt(asked: Return) -> Return:
    """The shop's own record of the request, which learns here where to answer."""
    skus = sorted(asked.skus_taken())
    candidates = asked.order.returns.filter(kind=asked.kind, conversation_id=None).order_by("-pk")
    request = next((each for each in candidates if sorted(each.skus_taken()) == skus), asked)
    request.conversation_id, request.reason = asked.conversation_id, asked.reason
    request.save()
    return request


def doubt_about_payment(write: ShopWrite, order: Order, terms: Terms) -> str:
    if owed := sum(movement.amount or 0 for movement in terms.movements if movement.kind == "payment"):
        return _("Collect %(amount)s from the customer.") % {"amount": format_money(owed, order.currency)}
    expected = Decimal(write.before["total"]) if terms.address and write.before else terms.total
    if expected is None or expected == order.total:
        return ""
    message = _("The shop made the total %(total)s, but the customer agreed to %(agreed)s. Settle the difference.")
    return message % {
        "total": format_money(order.total, order.currency),
        "agreed": format_money(expected, order.currency),
    }


def doubt_about_record(write: ShopWrite, order: Order, terms: Terms) -> str:
    """A shop may lower its record of the payment when staff edit the order, and later refunds then come out short."""
    done = order.shop_writes.filter(change__in=UNDOING_CHANGES, status=Status.DONE).exclude(pk=write.pk)
    earlier = [Terms.model_validate(each.terms) for each in done]
    paid = max(
        (each.total + back for each in earlier if each.total and (back := refunds.refund_in(each))), default=ZERO
    )
    if terms.address or (shown := Ledger(order).sum_of("payment")) >= paid:
        return ""
    message = _("The customer paid %(paid)s, but the shop now shows %(shown)s. Check whether more is owed to them.")
    return message % {"paid": format_money(paid, order.currency), "shown": format_money(shown, order.currency)}


def ask_staff_to_check(write: ShopWrite, order: Order, reason: str) -> None:
    terms = Terms(change=ShopWrite.CHECK_PAYMENT, order_number=order.number, currency=order.currency)
    task = ShopWrite(customer_id=write.customer_id, order=order, change=terms.change, actor=write.actor)
    task.terms, task.conversation_id = terms.model_dump(mode="json"), write.conversation_id
    move(task, Status.BY_HAND, reason)


def close_requests(writes: QuerySet[ShopWrite]) -> None:
    """Their order is cancelled. One that may have gone through stays with staff."""
    for write in writes.filter(status=Status.BY_HAND, first_tried_at=None):
        change = CHANGES.get(write.change)
        if change and issubclass(change, OrderChange) and Order.Status.CANCELLED not in change.statuses:
            with translation.override(write.language or translation.get_language()):
                reason = _("Order %(number)s is cancelled.") % {"number": write.terms["order_number"]}
            write.decided_by = ""
            move(write, Status.REFUSED, reason)


def close_requests_of_cancelled_orders(shop_ids: Collection[str]) -> None:
    """A request to cancel stays, as its refund begins when staff mark it as done."""
    waiting = ShopWrite.objects.filter(status=Status.BY_HAND).exclude(change="cancel_order")
    for order in Order.objects.filter(pk__in=waiting.values("order"), shop_id__in=shop_ids, status="cancelled"):
        with transaction.atomic():
            lock_customer(order.customer_id)
            close_requests(waiting.filter(order=order))


def is_unpaid_so_far(refund: ShopWrite, order: ShopOrder) -> bool:
    """A shop may list a refund that we sent before its gateway has paid it, and our ledger then shows it too."""
    try:
        if connector := connected_shop():
            connector.has_landed(order, as_given_to_connector(refund, order))
    except ShopUnavailable:
        return True
    return False


def close_refunds_made_in_the_shop(read: dict[str, ShopOrder]) -> None:
    waiting = ShopWrite.objects.filter(change=ShopWrite.REFUND, status__in=[Status.TO_APPROVE, Status.BY_HAND])
    for order in Order.objects.filter(pk__in=waiting.values("order"), shop_id__in=read):
        sent = waiting.filter(order=order).exclude(first_tried_at=None)
        if any(is_unpaid_so_far(refund, read[str(order.shop_id)]) for refund in sent):
            continue
        with transaction.atomic():
            lock_customer(order.customer_id)
            if order.shop_writes.filter(status=Status.APPLYING).exists():
                continue  # The new refund may be that write's own.
            # One of just the amount that was refunded comes first.
            for refund in sorted(
                waiting.filter(order=order), key=lambda each: each.amount != refunds.refunded_meanwhile(each, order)
            ):
                if refunds.is_made_already(refund, order):
                    finish(refund)


def close_settled_tasks(read: dict[str, ShopOrder]) -> None:
    """Called once these orders are stored, outside any transaction."""
    close_requests_of_cancelled_orders(read)
    close_refunds_made_in_the_shop(read)
