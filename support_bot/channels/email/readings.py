"""Counts the times that a mail's reading was cut short, so that no mail can kill one process after another."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.db.models.functions import Now

from orders.common.database import release_connection, renewing
from support_bot.chat.runs import from_now
from support_bot.models.mailbox import MailReading

MAX_ATTEMPTS = 2
SECONDS_BETWEEN_CLAIMS = 0.1
SECONDS_KEPT = 30 * 24 * 3600
# These are no fault of the mail's, so it is read again later.
OUTAGES = (OperationalError, InterfaceError, OSError)


class CutShortTooOften(Exception):
    pass


@contextmanager
def counted_reading(raw: bytes) -> Iterator[None]:
    """The attempt is stored before it is made, since a process that is killed can store nothing."""
    digest, token, lasts = hashlib.sha256(raw).hexdigest(), uuid4(), settings.SUPPORT_LEASE_SECONDS
    # Every worker reads the mailbox. They take turns, or a reading that is under way would count as cut short.
    while not claim(digest, token):
        release_connection()
        time.sleep(SECONDS_BETWEEN_CLAIMS)
    ours = MailReading.objects.filter(pk=digest, lease_token=token)
    try:
        with renewing("a mail", lambda: ours.update(lease_until=from_now(lasts)), lasts=lasts):
            yield
    except OUTAGES:
        ours.update(lease_until=Now(), attempts=F("attempts") - 1)
        raise
    except Exception:
        ours.update(lease_until=Now())
        raise
    ours.delete()


def claim(digest: str, token: UUID) -> bool:
    MailReading.objects.filter(lease_until__lt=from_now(-SECONDS_KEPT)).delete()
    MailReading.objects.bulk_create([MailReading(digest=digest, lease_until=Now())], ignore_conflicts=True)
    free = MailReading.objects.filter(pk=digest, lease_until__lte=Now())
    if free.filter(attempts__gte=MAX_ATTEMPTS).exists():
        raise CutShortTooOften
    lease = {"lease_token": token, "lease_until": from_now(settings.SUPPORT_LEASE_SECONDS)}
    return bool(free.filter(attempts__lt=MAX_ATTEMPTS).update(attempts=F("attempts") + 1, **lease))
