"""Whether the parts are up. Each probe raises with its reason, or returns."""

from collections.abc import Callable
from uuid import uuid4

from celery import current_app
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models.functions import Now

from support_bot.chat.runs import from_now
from support_bot.models import Heartbeat

SECONDS_BETWEEN_BEATS = 5
SECONDS_UNTIL_DEAD = 20


def beat() -> None:
    if not Heartbeat.objects.update(at=Now()):
        Heartbeat.objects.bulk_create([Heartbeat(pk=1, at=Now())], ignore_conflicts=True)


def probe_database() -> None:
    Heartbeat.objects.exists()


def probe_broker() -> None:
    with current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)


def probe_storage() -> None:
    """Only a real write shows a full disk, or a folder that is mounted read-only."""
    name = default_storage.save(f"probe-{uuid4().hex}", ContentFile(b"probe"))
    default_storage.delete(name)


def probe_worker() -> None:
    if not Heartbeat.objects.filter(at__gte=from_now(-SECONDS_UNTIL_DEAD)).exists():
        raise TimeoutError(f"no heartbeat for {SECONDS_UNTIL_DEAD} s")


def failure_of(probe: Callable[[], object]) -> Exception | None:
    try:
        probe()
    except Exception as error:
        return error
    return None
