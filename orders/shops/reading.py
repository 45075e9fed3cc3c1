"""Reads single records, and keeps every reader to a pause that the shop has asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.models import ShopConnection
from orders.shops.base import Batch, Connector, Reference, ShopUnavailable, Unreadable

LONGEST_PAUSE_SECONDS = 3600


def connection_of(shop: Connector) -> QuerySet[ShopConnection]:
    return ShopConnection.objects.filter(name=shop.name)


@contextmanager
def calling(shop: Connector) -> Iterator[None]:
    """Goes round each read. The pause is stored, so that it holds on every machine."""
    paused_until = connection_of(shop).values_list("paused_until", flat=True).first()
    if paused_until and (left := (paused_until - timezone.now()).total_seconds()) > 0:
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
