"""Reads while a customer is waiting, and so gives the shop only a few seconds."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.database import release_connection
from orders.models import Order
from orders.shops.base import Batch, Connector, Reference
from orders.shops.reading import calling, read_record, store_reading

logger = logging.getLogger(__name__)
FRESH_FOR = timedelta(minutes=1)
SECONDS_TO_ANSWER = 4
# After a time-out, the next questions are answered at once from our copy. Syncs and webhooks go on.
SECONDS_LEFT_ALONE = 10
IS_SLOW = "shop-is-slow"
READERS = ThreadPoolExecutor(16, thread_name_prefix="fresh-read")


def is_stale(order: Order) -> bool:
    if order.pay_url and order.status == Order.Status.UNPAID:
        return True  # Whoever has just paid must not be asked to pay again.
    return order.read_at is not None and order.read_at < timezone.now() - FRESH_FOR


def read_order_again(shop: Connector, shop_id: str) -> bool:
    """Whether the shop answered, and with something that could be read."""
    batch = read_in_time(shop, lambda: read_record(shop, Reference("order", shop_id)))
    return batch is not None and not batch.unreadable


def read_newest_orders(shop: Connector, customer_id: str) -> bool:
    """Whether the shop answered. Each order is stored as its own buyer's, whoever asked."""
    return read_in_time(shop, lambda: Batch(orders=shop.read_newest_orders(customer_id))) is not None


def read_in_time(shop: Connector, read: Callable[[], Batch]) -> Batch | None:
    with suppress(RedisError):
        if shared_cache().get(IS_SLOW):
            return None
    read_at = timezone.now()
    try:
        with calling(shop):
            answer = READERS.submit(read_and_release, read)
            batch = answer.result(SECONDS_TO_ANSWER)
    except TimeoutError:
        logger.warning("The shop did not answer in time for a customer.")
        with suppress(RedisError):
            shared_cache().set(IS_SLOW, True, SECONDS_LEFT_ALONE)
        if not answer.cancel():
            answer.add_done_callback(partial(store_late, read_at=read_at))
        return None
    except Exception as error:  # Whatever went wrong, the customer can still be answered from our copy.
        logger.warning("The shop could not be read for a customer: %r", error)
        return None
    store_reading(batch, read_at=read_at)
    return batch


def read_and_release(read: Callable[[], Batch]) -> Batch:
    try:
        return read()
    finally:
        release_connection()


def store_late(answer: Future[Batch], *, read_at: datetime) -> None:
    """It is too late for this question, but not for the next."""
    try:
        if not answer.exception():
            store_reading(answer.result(), read_at=read_at)
    finally:
        release_connection()
