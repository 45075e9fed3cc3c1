"""Reads while a customer is waiting, and so gives the shop only a few seconds."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.connectors.base import Batch, Connector, Reference, ShopUnavailable
from orders.connectors.reading import calling, read_record
from orders.connectors.storing import store
from orders.database import release_connection
from orders.models import Order

logger = logging.getLogger(__name__)
FRESH_FOR = timedelta(minutes=1)
SECONDS_TO_ANSWER = 4
# After a time-out, the next questions are answered at once from our copy.
SECONDS_LEFT_ALONE = 10
READERS = ThreadPoolExecutor(16, thread_name_prefix="fresh-read")


def is_stale(order: Order) -> bool:
    return order.read_at is not None and order.read_at < timezone.now() - FRESH_FOR


def read_order_again(shop: Connector, shop_id: str) -> bool:
    """Whether the shop answered, and with something that could be read."""
    batch = read_in_time(shop, lambda: read_record(shop, Reference("order", shop_id)))
    return batch is not None and not batch.unreadable


def read_newest_orders(shop: Connector, customer_id: str) -> bool:
    """Whether the shop answered. Each order is stored as its own buyer's, whoever asked."""
    return read_in_time(shop, lambda: Batch(orders=shop.read_newest_orders(customer_id))) is not None


def read_in_time(shop: Connector, read: Callable[[], Batch]) -> Batch | None:
    read_at = timezone.now()
    try:
        with calling(shop):
            batch = within_the_limit(read)
    except Exception as error:  # Whatever went wrong, the customer can still be answered from our copy.
        logger.warning("The shop could not be read for a customer: %r", error)
        return None
    store(batch, read_at=read_at)
    return batch


def within_the_limit(read: Callable[[], Batch]) -> Batch:
    def read_and_release() -> Batch:
        try:
            return read()
        finally:
            release_connection()

    answer = READERS.submit(read_and_release)
    try:
        return answer.result(SECONDS_TO_ANSWER)
    except TimeoutError:
        answer.cancel()
        raise ShopUnavailable(_("The shop did not answer in time."), retry_after=SECONDS_LEFT_ALONE) from None
