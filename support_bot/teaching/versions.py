"""Reads what has been taught. Each process keeps the published version in memory, so a reply needs no query for it."""

import threading

from support_bot.models import TeachingDraft, TeachingVersion
from support_bot.models.teaching import TaughtText
from support_bot.teaching.content import UNTAUGHT, Procedure, Teaching

in_memory = UNTAUGHT
one_at_a_time = threading.Lock()


def published() -> Teaching:
    """Up to a second behind a version that another process publishes."""
    return in_memory


def refresh_teaching() -> None:
    global in_memory
    with one_at_a_time:
        if TeachingVersion.objects.values_list("number", flat=True).first() != in_memory.version:
            in_memory = latest_version()


def latest_version() -> Teaching:
    row = TeachingVersion.objects.first()
    return teaching_in(row) if row else UNTAUGHT


def draft() -> Teaching:
    row = TeachingDraft.objects.first()
    return teaching_in(row) if row else UNTAUGHT


def teaching_in(row: TaughtText) -> Teaching:
    version = row.number if isinstance(row, TeachingVersion) else None
    return Teaching(version, row.guidance, tuple(Procedure(**each) for each in row.procedures))
