"""What every reader of the shop does: keep to a pause that it has asked for, read a record, and store it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.models import Delivery, Order, ShopConnection, ShopWrite
from orders.shops.base import Batch, Connector, Reference, ShopUnavailable, Unreadable
from orders.shops.batches import store
from orders.shops.moving import require_known_address

LONGEST_PAUSE_SECONDS = 3600
# A connection with these values is due for a sync, with its check of the webhooks and its reading of rates and codes.
DUE_AT_ONCE = dict.fromkeys(("due_at", "webhooks_checked_at", "rates_read_at", "codes_read_at"))


def connection_of(shop: Connector) -> QuerySet[ShopConnection]:
    return ShopConnection.objects.filter(name=shop.name)


@contextmanager
def calling(shop: Connector) -> Iterator[None]:
    """Goes round each read. The pause is stored, so that it holds on every machine."""
    require_known_address(shop)
    paused_until = connection_of(shop).values_list("paused_until", flat=True).first()
    left = (paused_until - timezone.now()).total_seconds() if paused_until else 0
    if left > 0:
        raise ShopUnavailable(_("The shop is busy, so reading has paused."), retry_after=left)
    release_connection()
    try:
        yield
    except ShopUnavailable as error:
        if error.retry_after > 0:
            until = timezone.now() + timedelta(seconds=min(error.retry_after, LONGEST_PAUSE_SECONDS))
            ShopConnection.objects.update_or_create(name=shop.name, defaults={"paused_until": until})
        raise


def read_record(shop: Connector, reference: Reference) -> Batch:
    try:
        return shop.read(reference)
    except Unreadable as error:
        return Batch(unreadable={reference: str(error)})


def store_reading(batch: Batch, *, read_at: datetime) -> None:
    """It may show that a task or a refund has ended. That is left to the outbox, as a look-up must tell nobody."""
    store(batch, read_at=read_at)
    read = Order.objects.filter(shop_id__among=[order.id for order in batch.orders])
    for order in read.filter(shop_writes__status__in=ShopWrite.WAITING).distinct():
        entry = {"kind": Delivery.SETTLING, "subject": f"order {order.number}", "body": str(order.pk)}
        # One that has not begun will see this reading too.
        if not Delivery.objects.filter(**entry, status=Delivery.Status.PENDING, attempts=0).exists():
            Delivery.objects.create(**entry)
