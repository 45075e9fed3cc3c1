"""Gets one write into the shop exactly once: read, judge, claim, send, and read again.

The outbox only says when to try. Its lease can run out under a stalled worker, so the right to send is claimed on the
write's own row, and every step checks that nobody has claimed it since.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes.base import Actor, OrderChange
from orders.changes.staff import changes_for
from orders.common.database import release_connection
from orders.models import Delivery, Order, Return, ShopWrite
from orders.money import format_money
from orders.outbox import Kind, NotDelivered, register
from orders.pricing import ZERO
from orders.shops import connected_shop
from orders.shops.base import Batch, Connector, ShopOrder, ShopRefused, ShopUnavailable, Unreadable
from orders.shops.storing import store
from orders.store.erased import Anonymiser
from orders.terms import Terms
from orders.writes import refunds
from orders.writes.notes import as_given_to_connector
from orders.writes.outcomes import OUTBOX_KIND, finish, locked, move

logger = logging.getLogger(__name__)

Status = ShopWrite.Status
# Nothing is sent on an older reading than this.
FRESH_FOR = timedelta(seconds=45)
# How long a request may still take effect: if its sender never reports back, and after it has stopped waiting.
IN_FLIGHT, AFTER_NO_ANSWER = timedelta(seconds=120), timedelta(seconds=60)
GIVE_UP_AFTER = timedelta(minutes=4)
# More than fit into that time, so that it is never the outbox that gives up.
BACKOFF_SECONDS = [1, 2, 3] + [5] * 100


@dataclass(frozen=True)
class Reading:
    theirs: ShopOrder
    ours: Order  # As it was stored from theirs.
    began_at: datetime


def send_write(delivery: Delivery) -> None:
    applying = ShopWrite.objects.filter(pk=delivery.body, status=Status.APPLYING)
    applying.filter(give_up_at=None).update(give_up_at=timezone.now() + GIVE_UP_AFTER)
    if not (write := applying.select_related("order", "follows").first()):
        return
    try:
        if not (shop := connected_shop()):
            raise Unreadable(_("No shop is connected."))
        try_once(shop, write)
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
    reading = read(shop, write)
    # This comes before the terms, which our own earlier try would have broken.
    if write.first_tried_at and conclude_if_landed(shop, write, reading):
        return
    if write.in_flight_until and reading.began_at < write.in_flight_until:
        raise ShopUnavailable(_("An earlier request may still take effect."))
    is_first = not write.first_tried_at
    if not claim(write, reading):
        return
    release_connection()
    try:
        shop.apply(reading.theirs, as_given_to_connector(write, reading.theirs))
    except ShopRefused as refusal:
        after_refusal(shop, write, str(refusal), is_first=is_first)
        return
    except ShopUnavailable as error:
        # A shop that says when to come back has most likely turned the request away. For money, that is not enough.
        was_turned_away = error.retry_after and write.change != ShopWrite.REFUND
        wait = timedelta() if was_turned_away else AFTER_NO_ANSWER
        unclaimed_since(write).update(in_flight_until=timezone.now() + wait)
        raise
    # The shop has taken it, so it is not sent again even if it is slow to show.
    unclaimed_since(write).update(in_flight_until=timezone.now() + GIVE_UP_AFTER)
    if not conclude_if_landed(shop, write, read(shop, write)):
        raise ShopUnavailable(_("The order does not show it yet."))


def unclaimed_since(write: ShopWrite) -> QuerySet[ShopWrite]:
    return ShopWrite.objects.filter(pk=write.pk, status=Status.APPLYING, tries=write.tries)


def read(shop: Connector, write: ShopWrite) -> Reading:
    assert write.order
    began_at = timezone.now()
    release_connection()
    if not (theirs := shop.read_order(write.order.shop_id or "")):
        raise Unreadable(_("The shop does not show this order."))
    store(Batch(orders=[theirs]), read_at=began_at)
    if not (ours := Order.objects.filter(pk=write.order.pk, read_at__gte=began_at).first()):
        raise Unreadable(_("The order as the shop has it could not be stored."))
    return Reading(theirs, ours, began_at)


def conclude_if_landed(shop: Connector, write: ShopWrite, reading: Reading) -> bool:
    release_connection()
    if not shop.has_landed(reading.theirs, as_given_to_connector(write, reading.theirs)):
        return False
    with locked(write) as current:
        if current.status == Status.APPLYING:
            finish(current, can_refund=reading.theirs.can_refund)
    return True


def claim(write: ShopWrite, reading: Reading) -> bool:
    """Record the try, if the write is still to be sent. Otherwise record what has become of it."""
    with locked(write) as current:
        if not unclaimed_since(write).exists():
            raise ShopUnavailable(_("Another worker has taken it over."))
        if (now := timezone.now()) - reading.began_at > FRESH_FOR:
            raise ShopUnavailable(_("Reading the order took too long."))
        if reason := broken_terms(current, reading.ours):
            stop(current, Status.REFUSED, reason)
        elif current.change == ShopWrite.REFUND:
            judge_refund(current, reading)
        if current.status != Status.APPLYING:
            return False
        current.before, current.first_tried_at = current.before or reading.theirs.record, current.first_tried_at or now
        if current.customer.is_erased:
            current.before = Anonymiser(current.customer)(current.before)
        current.tries, current.in_flight_until = current.tries + 1, now + IN_FLIGHT
        current.save()
        write.refresh_from_db(from_queryset=ShopWrite.objects.select_related("order", "follows"))
    return True


def broken_terms(write: ShopWrite, order: Order) -> str:
    """Why what was agreed no longer holds, in the language of whoever agreed to it."""
    if write.follows_id:
        return ""
    terms, change = Terms.model_validate(write.terms), changes_for(Actor(write.actor)).get(write.change)
    has_changed = bool(terms.movements and refunds.refunded_meanwhile(write, order))
    has_changed |= order.customer_id != write.customer_id
    with translation.override(write.language or translation.get_language()):
        if write.is_review and not (write.request and write.request.status == Return.Status.REQUESTED):
            return _("This request has already been decided.")
        # A refund has set its own amount aside by now, so `judge_refund` says whether enough is left.
        if change and issubclass(change, OrderChange) and write.change != ShopWrite.REFUND:
            if obstacle := change.obstacle(order):
                return obstacle
            has_changed |= change.basis(order) != terms.basis
        if has_changed or (terms.address and terms.old_address != order.address):
            return _("The order, a price or a balance has changed since this was shown. Please ask again.")
    return ""


def judge_refund(refund: ShopWrite, reading: Reading) -> None:
    order, amount = reading.ours, refund.amount or ZERO
    left, meanwhile = refunds.unrefunded(order), refunds.refunded_meanwhile(refund, order)
    # If an earlier refund never had an answer, what has been refunded meanwhile may be that one.
    unanswered = order.shop_writes.filter(change=ShopWrite.REFUND, status=Status.BY_HAND, first_tried_at__isnull=False)
    if refunds.is_made_already(refund, order) and not unanswered.exists():
        finish(refund)
    elif reason := refunds.obstacle(refund, order):
        stop(refund, Status.TO_APPROVE, reason)
    elif not reading.theirs.can_refund:
        refunds.set_amount(refund, min(amount, left))
        move(refund, Status.BY_HAND, refunds.cannot_be_sent())
    elif meanwhile and left > amount - meanwhile:
        # Only a person knows whether that was a part of this refund.
        refund.refunded_otherwise += meanwhile
        refunds.set_amount(refund, min(amount, left))
        message = _("%(amount)s was refunded in the shop meanwhile. Approve this only if it is owed as well.")
        move(refund, Status.TO_APPROVE, message % {"amount": format_money(meanwhile, order.currency)})
    else:
        refund.refunded_otherwise += meanwhile
        refunds.set_amount(refund, min(amount, left))


def after_refusal(shop: Connector, write: ShopWrite, refusal: str, *, is_first: bool) -> None:
    """It is not sent again unless staff say so. The order may have shipped in the moment since it was read."""
    reason = ""
    if write.change != ShopWrite.REFUND:
        with suppress(ShopUnavailable, Unreadable):
            reading = read(shop, write)
            if not is_first and conclude_if_landed(shop, write, reading):
                return
            reason = broken_terms(ShopWrite.objects.get(pk=write.pk), reading.ours)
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
            stop(current, Status.BY_HAND, reason)


def stop(write: ShopWrite, status: Status, reason: str) -> None:
    """Once a try has gone unanswered, only a person can say that nothing was changed."""
    if write.first_tried_at:
        warning = _("It may have gone through, so look at the order in the shop before you do anything.")
        status, reason = Status.BY_HAND, f"{reason} {warning}"
    move(write, status, reason)


# In order, or one of an order's refunds could be taken for another that staff had made.
SHOP_WRITE = register(Kind(OUTBOX_KIND, gettext_lazy("Change in the shop"), send_write, BACKOFF_SECONDS, in_order=True))
