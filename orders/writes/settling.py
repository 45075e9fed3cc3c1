"""Reads an order from the shop, and ends the tasks that staff have seen to there and the refunds that it has paid."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes.base import lock_customer
from orders.changes.ledger import Ledger
from orders.common.database import release_connection
from orders.common.errors import Refused
from orders.models import Delivery, Order, ShopWrite
from orders.outbox import Kind, NotDelivered, register
from orders.shops import connected_shop
from orders.shops.base import Batch, Connector, ShopOrder, ShopUnavailable, Unreadable
from orders.shops.batches import store
from orders.shops.moving import require_known_address
from orders.shops.reading import calling
from orders.writes import refunds
from orders.writes.finishing import close_requests, finish
from orders.writes.following import follow_refund
from orders.writes.states import Ending, Status

BACKOFF_SECONDS = [5, 30, 120, 600, 3600, 6 * 3600]
# Every half hour, for longer than a refund may stay pending.
PENDING_BACKOFF_SECONDS = [60, 300] + [1800] * 48 * 14


@dataclass(frozen=True)
class FreshOrder:
    theirs: ShopOrder
    ours: Order  # As it was stored from theirs.
    read_at: datetime  # When the reading began.


def read_and_settle(shop: Connector, order: Order) -> FreshOrder:
    """Call it outside any transaction. Raises `ShopUnavailable` or `Unreadable`."""
    read_at = timezone.now()
    require_known_address(shop)
    release_connection()
    theirs = shop.read_order(order.shop_id or "")
    if not theirs:
        raise Unreadable(_("The shop does not show this order."))
    store(Batch(orders=[theirs]), read_at=read_at)
    ours = Order.objects.filter(pk=order.pk, read_at__gte=read_at).first()
    if not ours:
        raise Unreadable(_("The order as the shop has it could not be stored."))
    close_requests_if_cancelled(ours)
    # A shop may list a refund that we sent before its gateway has paid it, and our ledger then shows it too.
    with suppress(ShopUnavailable):
        for refund in sent_refunds(ours):
            follow_refund(shop, refund, theirs)  # It raises while that is unclear.
        close_refunds_made_in_the_shop(ours)
    return FreshOrder(theirs, ours, read_at)


def settle(delivery: Delivery) -> None:
    """After a sync, a webhook or a look-up has stored the order. Only a refund that we sent needs the shop again."""
    order, shop = Order.objects.filter(pk=delivery.body).first(), connected_shop()
    if not order:
        return
    close_requests_if_cancelled(order)
    if not sent_refunds(order).exists():
        close_refunds_made_in_the_shop(order)
    elif shop:
        try:
            with suppress(Unreadable), calling(shop):
                read_and_settle(shop, order)
        except ShopUnavailable as error:
            raise NotDelivered(str(error)) from error


def watch_pending_refund(delivery: Delivery) -> None:
    """A shop need not count its gateway's answer as a change to the order, so no sync or webhook may bring it."""
    pending = ShopWrite.objects.filter(pk=delivery.body, status=Status.PENDING)
    refund, shop = pending.select_related("order").first(), connected_shop()
    if refund and refund.order and shop:
        try:
            with calling(shop):
                read_and_settle(shop, refund.order)
        except (ShopUnavailable, Unreadable) as error:
            raise NotDelivered(str(error)) from error
    if pending.exists():
        raise NotDelivered(_("The refund is still pending at the payment gateway."))


def require_cancelled(order: Order) -> None:
    """Before staff mark its cancellation as done. If the shop does not answer, the last reading counts."""
    shop = connected_shop()
    if not (shop and order.shop_id):
        return
    with suppress(ShopUnavailable, Unreadable):
        read_and_settle(shop, order)
    order.refresh_from_db()
    if order.status != Order.Status.CANCELLED:
        raise Refused(refunds.not_cancelled(order))


def waiting_refunds(order: Order) -> QuerySet[ShopWrite]:
    return order.shop_writes.filter(change=ShopWrite.REFUND, status__in=ShopWrite.WITH_STAFF)


def sent_refunds(order: Order) -> QuerySet[ShopWrite]:
    waiting = order.shop_writes.filter(change=ShopWrite.REFUND, status__in=ShopWrite.WAITING)
    return waiting.exclude(first_tried_at=None).select_related("follows")


def close_requests_if_cancelled(order: Order) -> None:
    """A request to cancel stays, as its refund begins when staff mark it as done."""
    if order.status == Order.Status.CANCELLED:
        with transaction.atomic():
            lock_customer(order.customer_id)
            close_requests(order.shop_writes.exclude(change="cancel_order"))


def close_refunds_made_in_the_shop(order: Order) -> None:
    if not waiting_refunds(order).exists():
        return
    with transaction.atomic():
        lock_customer(order.customer_id)
        if order.is_being_written():
            return  # The new refund may be that write's own.
        # One of just the amount that was refunded comes first.
        ledger = Ledger(order)
        for refund in sorted(waiting_refunds(order), key=lambda each: each.amount != ledger.refunded_since(each)):
            if Ledger(order).shows(refund):
                # One that a member of staff had taken on counts as their own doing.
                finish(refund, Ending.BY_HAND if refund.decided_by else Ending.FOUND)


register(Kind(Delivery.SETTLING, gettext_lazy("Checking what staff did in the shop"), settle, BACKOFF_SECONDS))
register(
    Kind(
        Delivery.PENDING_REFUND,
        gettext_lazy("Following a pending refund"),
        watch_pending_refund,
        PENDING_BACKOFF_SECONDS,
    )
)
