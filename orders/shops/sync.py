"""Reads what has changed in the shop, a batch at a time. This, and not a webhook, is what guarantees our copy."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal, cast

from django.db import reset_queries
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.text import storable
from orders.models import ShopConnection, UnreadableRecord
from orders.shops import connected_shop
from orders.shops.base import Batch, Connector, Reference, ShopFailed, ShopRefused, ShopUnavailable
from orders.shops.batches import strike_off
from orders.shops.codes import read_codes
from orders.shops.lease import AlreadySyncing, leased
from orders.shops.moving import follow_a_move
from orders.shops.rates import store_rates
from orders.shops.reading import DUE_AT_ONCE, calling, connection_of, read_record, store_reading
from orders.shops.webhooks import webhook_url
from orders.store.from_shop.buyers import merge_matched_customers

logger = logging.getLogger(__name__)
BETWEEN_SYNCS = timedelta(minutes=3)
BETWEEN_WEBHOOK_CHECKS = BETWEEN_RATE_READINGS = BETWEEN_CODE_READINGS = timedelta(hours=1)
# A sync sits out a pause that the shop asks for, unless it is longer or comes this often with no batch in between.
LONGEST_WAIT_SECONDS, MOST_WAITS = 120, 5
UNREADABLE_TRIED_AGAIN = 50
Progress = Callable[[Batch], None]


def sync(shop: Connector, *, full: bool = False, progress: Progress = lambda batch: None) -> None:
    """Raises `AlreadySyncing`, or whatever stopped it. What was stored by then is not read again."""
    with leased(shop) as ours:
        started = timezone.now()
        if full:  # One that was interrupted goes on.
            ours.filter(is_reading_everything=False).update(cursor={})
        ours.update(orders_read=0, orders_left=None)
        try:
            follow_a_move(shop, ours)
            ours.filter(cursor={}).update(is_reading_everything=True)
            read_changes(shop, ours, progress)
            read_unreadable(shop, tried_before=started)
            merge_matched_customers()
            check_webhooks(shop, ours)
            read_rates(shop, ours)
            read_newest_codes(shop, ours)
        except Exception as error:
            ours.update(error=describe(error), due_at=Now() + BETWEEN_SYNCS)
            raise
        ours.update(error="", due_at=Now() + BETWEEN_SYNCS, synced_at=Now(), is_reading_everything=False)


def describe(error: Exception) -> str:
    is_expected = isinstance(error, ShopUnavailable | ShopRefused)
    return storable(str(error) if is_expected else f"{type(error).__name__}: {error}")[:1000]


def read_changes(shop: Connector, ours: QuerySet[ShopConnection], progress: Progress) -> None:
    batches, waits = None, 0
    cursor = connection_of(shop).get().cursor
    while True:
        read_at = timezone.now()
        try:
            with calling(shop):
                batches = batches or shop.read_since(cursor)
                batch = next(batches, None)
        except ShopUnavailable as error:
            batches, waits = None, waits + 1
            if not 0 < error.retry_after <= LONGEST_WAIT_SECONDS or waits > MOST_WAITS:
                raise
            release_connection()
            time.sleep(error.retry_after)
            continue
        if batch is None:
            return
        store_reading(batch, read_at=read_at)
        cursor, waits = batch.cursor or cursor, 0
        orders_read = F("orders_read") + len(batch.orders)
        if not ours.update(cursor=cursor, orders_read=orders_read, orders_left=batch.remaining):
            raise AlreadySyncing
        reset_queries()  # With DEBUG on, Django keeps them.
        progress(batch)


def read_unreadable(shop: Connector, *, tried_before: datetime) -> None:
    """A record can become readable without changing in the shop, as when its status is mapped in a setting."""
    waiting = UnreadableRecord.objects.filter(tried_at__lt=tried_before)
    for row in waiting.order_by("tried_at")[:UNREADABLE_TRIED_AGAIN]:
        read_at = timezone.now()
        reference = Reference(cast(Literal["order", "product", "customer"], row.kind), row.shop_id)
        try:
            with calling(shop):
                batch = read_record(shop, reference)
        except ShopFailed as error:  # The shop's lists were read a moment ago, so it is not down.
            batch = Batch(unreadable={reference: str(error)})
        store_reading(batch, read_at=read_at)
        if row.kind == "order" and batch == Batch():  # The shop no longer shows it.
            strike_off(row.kind, [row.shop_id], read_at)
        waiting.filter(pk=row.pk).update(tried_at=read_at)


def check_webhooks(shop: Connector, ours: QuerySet[ShopConnection]) -> None:
    """Without them changes only come later, so a failure is shown but does not fail the sync."""
    if ours.filter(webhooks_checked_at__gt=Now() - BETWEEN_WEBHOOK_CHECKS).exists():
        return
    problem = ""
    try:
        with calling(shop):
            shop.register_webhooks(webhook_url(shop))
    except (ShopUnavailable, ShopRefused) as error:
        problem = describe(error)
    ours.update(webhooks_checked_at=Now(), webhooks_error=problem)


def read_rates(shop: Connector, ours: QuerySet[ShopConnection]) -> None:
    """Orders matter more, so a failure is shown but does not fail the sync. The rates read before it stay."""
    if ours.filter(rates_read_at__gt=Now() - BETWEEN_RATE_READINGS).exists():
        return
    try:
        with calling(shop):
            shipping = shop.read_shipping()
        store_rates(shipping)
        left_out = shipping.left_out
    except (ShopUnavailable, ShopRefused, LookupError, TypeError, ValueError, AttributeError) as error:
        # A plug-in can put anything in a method's settings.
        left_out = [_("Shipping rates could not be read: %(reason)s") % {"reason": describe(error)}]
    ours.update(rates_read_at=Now(), rates_left_out=storable("\n".join(left_out)))


def read_newest_codes(shop: Connector, ours: QuerySet[ShopConnection]) -> None:
    if not ours.filter(codes_read_at__gt=Now() - BETWEEN_CODE_READINGS).exists():
        read_codes(shop)
        ours.update(codes_read_at=Now())


def ask_for_sync(shop: Connector) -> None:
    ShopConnection.objects.update_or_create(name=shop.name, defaults=DUE_AT_ONCE)


def sync_if_due() -> None:
    shop = connected_shop()
    if not shop or connection_of(shop).filter(due_at__gt=Now()).exists():
        return
    try:
        sync(shop)
    except AlreadySyncing:
        return
    except (ShopUnavailable, ShopRefused) as error:
        logger.warning("The shop could not be read: %s", error)
