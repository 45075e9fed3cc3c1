"""One sync at a time, across machines. The lease is short, so that a killed sync hardly holds up the next."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from orders.connectors.base import Connector
from orders.connectors.reading import connection_of
from orders.database import release_connection
from orders.models import ShopConnection

logger = logging.getLogger(__name__)
LEASE = timedelta(seconds=15)


class AlreadySyncing(Exception):
    """Another sync has the lease, or has taken it over."""


@contextmanager
def leased(shop: Connector) -> Iterator[QuerySet[ShopConnection]]:
    """Gives the connection's row for as long as the lease is ours, so an update through it is fenced."""
    ShopConnection.objects.get_or_create(name=shop.name)
    token, ended = uuid.uuid4(), threading.Event()
    free = connection_of(shop).filter(Q(leased_until=None) | Q(leased_until__lt=Now()))
    if not free.update(lease=token, leased_until=Now() + LEASE):
        raise AlreadySyncing
    ours = connection_of(shop).filter(lease=token)
    threading.Thread(target=keep_renewing, args=[ours, ended], name="sync-lease", daemon=True).start()
    try:
        yield ours
    finally:
        ended.set()
        ours.update(lease=None, leased_until=None)


def keep_renewing(ours: QuerySet[ShopConnection], ended: threading.Event) -> None:
    while not ended.wait(LEASE.total_seconds() / 3):
        try:
            ours.update(leased_until=Now() + LEASE)
        except DatabaseError as error:
            logger.warning("The sync's lease could not be renewed: %s", error)
        finally:
            release_connection()
