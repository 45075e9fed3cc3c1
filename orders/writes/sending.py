"""Gets one write into the shop exactly once: read, judge, claim, send, and read again.

The outbox only says when to try. Its lease can run out under a stalled worker, so the right to send is claimed on the
write's own row, and every step checks that nobody has claimed it since.

A change that got no answer is sent again. A refund never is: it is in doubt until staff have looked at the gateway.
"""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes.base import Actor, OrderChange
from orders.changes.ledger import Ledger
from orders.changes.staff import changes_for
from orders.common.database import release_connection
from orders.models import Delivery, Order, Return, ShopWrite
from orders.money import format_money
from orders.outbox import Kind, NotDelivered, register
from orders.pricing import ZERO
from orders.shops import connected_shop
from orders.shops.base import Connector, RefundInDoubt, RefundTry, ShopRefused, ShopUnavailable, Unreadable
from orders.store.erased import Anonymiser
from orders.store.shop_format import OrderJson
from orders.terms import Terms
from orders.writes import refunds
from orders.writes.contact import send_contact_details
from orders.writes.finishing import finish
from orders.writes.following import follow_refund
from orders.writes.notes import as_given_to_connector
from orders.writes.replacing import follow_replacement
from orders.writes.settling import FreshOrder, read_and_settle
from orders.writes.states import Ending, Status, locked, move, refuse

logger = logging.getLogger(__name__)

# Nothing is sent on an older reading than this.
FRESH_FOR = timedelta(seconds=45)
# How long a request may still take effect: if its sender never reports back, and after it has stopped waiting.
IN_FLIGHT, AFTER_NO_ANSWER = timedelta(seconds=120), timedelta(seconds=60)
GIVE_UP_AFTER = timedelta(minutes=4)
# More than fit into that time, so that it is never the outbox that gives up.
BACKOFF_SECONDS = [1, 2, 3] + [5] * 100


def send_write(delivery: Delivery) -> None:
    applying = ShopWrite.objects.filter(pk=delivery.body, status__in=ShopWrite.UNDER_WAY)
    applying.filter(give_up_at=None).update(give_up_at=timezone.now() + GIVE_UP_AFTER)
    write, shop = applying.select_related("order", "follows").first(), connected_shop()
    if not write:
        return
    try:
        if not shop:
            raise Unreadable(_("No shop is connected."))
        if write.order:
            try_once(shop, write)
        else:
            send_contact_details(shop, write)
    except Unreadable as error:
        hand_over(write, str(error))
    except Exception as error:
        if not isinstance(error, ShopUnavailable):
            logger.exception("Write %s failed.", write.pk)
        if write.give_up_at and timezone.now() < write.give_up_at:
            asked = error.retry_after if isinstance(error, ShopUnavailable) else 0
            raise NotDelivered(str(error), retry_after=min(asked, GIVE_UP_AFTER.total_seconds())) from error
        hand_over(write, _("The shop did not confirm it (%(error)s).") % {"error": error})


def try_once(shop: Connector, write: ShopWrite) -> None:
    assert write.order
    fresh = read_and_settle(shop, write.order)
    # This comes before the terms, which an earlier try would have broken, even one that a restore has lost.
    if conclude_if_landed(shop, write, fresh):
        return
    if write.in_flight_until and fresh.read_at < write.in_flight_until:
        raise ShopUnavailable(_("An earlier request may still take effect."))
    if write.status == Status.SENT:
        hand_over(write, _("The refund was sent, but the shop does not show it."))
        return
    is_first = not write.first_tried_at
    if not claim(write, fresh, shop.last_refund_try(fresh.theirs)):
        return
    release_connection()
    try:
        shop.apply(fresh.theirs, as_given_to_connector(write, fresh.theirs))
    except ShopRefused as refusal:
        after_refusal(shop, write, str(refusal), is_first=is_first)
        return
    except RefundInDoubt as doubt:
        unclaimed_since(write).update(in_flight_until=None)
        hand_over(write, str(doubt))
        return
    except ShopUnavailable as error:
        # A shop that says when to come back has most likely turned the request away. For money, that is not enough.
        was_turned_away = error.retry_after and not write.is_refund
        wait = timedelta() if was_turned_away else AFTER_NO_ANSWER
        unclaimed_since(write).update(in_flight_until=timezone.now() + wait)
        raise
    # The shop has taken it, so it is not sent again even if it is slow to show.
    unclaimed_since(write).update(in_flight_until=timezone.now() + GIVE_UP_AFTER)
    if not conclude_if_landed(shop, write, read_and_settle(shop, write.order)):
        raise ShopUnavailable(_("The order does not show it yet."))


def unclaimed_since(write: ShopWrite) -> QuerySet[ShopWrite]:
    return ShopWrite.objects.filter(pk=write.pk, status=write.status, tries=write.tries)


def conclude_if_landed(shop: Connector, write: ShopWrite, fresh: FreshOrder) -> bool:
    if write.is_refund:
        return follow_refund(shop, write, fresh.theirs)
    if write.is_replacement:
        return follow_replacement(shop, write, fresh.theirs)
    release_connection()
    if not shop.has_landed(fresh.theirs, as_given_to_connector(write, fresh.theirs)):
        return False
    with locked(write) as current:
        if current.status == Status.APPLYING:
            current.before = current.before or record_to_keep(current, fresh)
            finish(current, Ending.SENT if current.first_tried_at else Ending.FOUND, can_refund=fresh.theirs.can_refund)
    return True


def record_to_keep(write: ShopWrite, fresh: FreshOrder) -> OrderJson:
    record = fresh.theirs.record
    return Anonymiser(write.customer)(record) if write.customer.is_erased else record


def claim(write: ShopWrite, fresh: FreshOrder, last_try: RefundTry | None) -> bool:
    """Record the try, if the write is still to be sent. Otherwise record what has become of it."""
    with locked(write) as current:
        if not unclaimed_since(write).exists():
            raise ShopUnavailable(_("Another worker has taken it over."))
        now = timezone.now()
        if now - fresh.read_at > FRESH_FOR:
            raise ShopUnavailable(_("Reading the order took too long."))
        reason = broken_terms(current, fresh.ours)
        if reason:
            stop(current, Status.REFUSED, reason)
        elif current.is_refund:
            judge_refund(current, fresh, last_try)
        if current.status != Status.APPLYING:
            return False
        current.before = current.before or record_to_keep(current, fresh)
        current.first_tried_at = current.first_tried_at or now
        current.tries, current.in_flight_until = current.tries + 1, now + IN_FLIGHT
        if current.is_refund:
            move(current, Status.SENT)
        else:
            current.save()
        write.refresh_from_db(from_queryset=ShopWrite.objects.select_related("order", "follows"))
    return True


def broken_terms(write: ShopWrite, order: Order) -> str:
    """Why what was agreed no longer holds, in the language of whoever agreed to it."""
    if write.follows_id:
        return ""
    terms, change = Terms.model_validate(write.terms), changes_for(Actor(write.actor)).get(write.change)
    has_changed = bool(terms.movements and Ledger(order).refunded_since(write))
    has_changed |= order.customer_id != write.customer_id
    with translation.override(write.language or translation.get_language()):
        step = Return.Status.APPROVED if terms.was_approved else Return.Status.REQUESTED
        # An earlier try at accepting a request may have got as far as approving it.
        steps = Return.OPEN if write.change in ShopWrite.ACCEPTANCES else (step,)
        if write.is_review and not (write.request and write.request.status in steps):
            return _("This request has already been decided.")
        # A refund has set its own amount aside by now, so `judge_refund` says whether enough is left.
        if change and issubclass(change, OrderChange) and not write.is_refund:
            obstacle = change.obstacle(order)
            if obstacle:
                return obstacle
            has_changed |= change.basis(order) != terms.basis
        if has_changed or (terms.address and terms.old_address != order.address):
            return _("The order, a price or a balance has changed since this was shown. Please ask again.")
    return ""


def judge_refund(refund: ShopWrite, fresh: FreshOrder, last_try: RefundTry | None) -> None:
    order, amount = fresh.ours, refund.amount or ZERO
    ledger, obstacle = Ledger(order), refunds.obstacle(refund, order)
    left, meanwhile = ledger.unrefunded(), ledger.refunded_since(refund)
    if refunds.is_made_already(refund, order):
        finish(refund, Ending.FOUND)
    elif obstacle:
        move(refund, Status.TO_APPROVE, obstacle)
    elif not fresh.theirs.can_refund:
        refunds.set_amount(refund, min(amount, left))
        move(refund, Status.BY_HAND, refunds.cannot_be_sent())
    elif meanwhile:
        # Only a person knows whether that was a part of this refund.
        refund.refunded_otherwise += meanwhile
        refunds.set_amount(refund, min(amount, left))
        message = _("%(amount)s was refunded in the shop meanwhile. Approve this only if it is owed as well.")
        move(refund, Status.TO_APPROVE, message % {"amount": format_money(meanwhile, order.currency)})
    elif last_try and refunds.is_lost(last_try, order):
        refund.lost_try = str(last_try)
        reason = _(
            "The shop shows that a refund for this order was sent from here, and there is no record of it here. "
            "That happens after a backup is restored. It may have been this one."
        )
        move(refund, Status.IN_DOUBT, reason)
    else:
        refunds.set_amount(refund, min(amount, left))


def after_refusal(shop: Connector, write: ShopWrite, refusal: str, *, is_first: bool) -> None:
    """It is not sent again unless staff say so. The order may have shipped in the moment since it was read."""
    reason = ""
    if write.order and not write.is_refund:
        with suppress(ShopUnavailable, Unreadable):
            fresh = read_and_settle(shop, write.order)
            if not is_first and conclude_if_landed(shop, write, fresh):
                return
            reason = broken_terms(ShopWrite.objects.get(pk=write.pk), fresh.ours)
    with locked(write) as current:
        if not unclaimed_since(write).exists():
            return
        current.in_flight_until = None
        if is_first:
            current.before = current.first_tried_at = None
        if reason:
            stop(current, Status.REFUSED, reason)
        else:
            stop(current, Status.BY_HAND, _("The shop refused it: %(reason)s") % {"reason": refusal})


def hand_over(write: ShopWrite, reason: str) -> None:
    with locked(write) as current:
        if unclaimed_since(write).exists():
            stop(current, Status.IN_DOUBT if current.status == Status.SENT else Status.BY_HAND, reason)


def stop(write: ShopWrite, status: Status, reason: str) -> None:
    """Once a try has gone unanswered, only a person can say that nothing was changed. For a refund, they have."""
    if write.first_tried_at and not write.is_refund:
        warning = _("It may have gone through, so look at the order in the shop before you do anything.")
        move(write, Status.BY_HAND, f"{reason} {warning}")
    elif status == Status.REFUSED:
        refuse(write, Ending.LAPSED, reason)
    else:
        move(write, status, reason)


# In order, or one of an order's refunds could be taken for another that staff had made.
register(Kind(Delivery.SHOP_WRITE, gettext_lazy("Change in the shop"), send_write, BACKOFF_SECONDS, in_order=True))
