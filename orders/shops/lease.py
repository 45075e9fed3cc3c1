"""One sync at a time, across machines. The lease is short, so that a killed sync hardly holds up the next."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from orders.common.database import renewing
from orders.models import ShopConnection
from orders.shops.base import Connector
from orders.shops.new_settings import notice_new_settings
from orders.shops.reading import connection_of

LEASE = timedelta(seconds=15)


class AlreadySyncing(Exception):
    """Another sync has the lease, or has taken it over."""


@contextmanager
def leased(shop: Connector) -> Iterator[QuerySet[ShopConnection]]:
    """Gives the connection's row for as long as the lease is ours, so an update through it is fenced."""
    ShopConnection.objects.get_or_create(name=shop.name)
    notice_new_settings(shop)
    token = uuid.uuid4()
    free = connection_of(shop).filter(Q(leased_until=None) | Q(leased_until__lt=Now()))
    if not free.update(lease=token, leased_until=Now() + LEASE):
        raise AlreadySyncing
    ours = connection_of(shop).filter(lease=token)
    try:
        with renewing("the sync", lambda: ours.update(leased_until=Now() + LEASE), lasts=LEASE.total_seconds()):
            yield ours
    finally:
        ours.update(lease=None, leased_until=None)
