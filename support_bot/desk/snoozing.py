"""Putting a conversation aside until a time, or until its customer writes."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.common.errors import Refused
from support_bot.chat.handoff import require_nothing_unread, take_over
from support_bot.models import Conversation, Mode

LONGEST_SNOOZE = timedelta(days=365)


class Preset(TextChoices):
    HOUR = "hour", _("For an hour")
    FOUR_HOURS = "four_hours", _("For four hours")
    TOMORROW = "tomorrow", _("Until tomorrow, 09:00")
    MONDAY = "monday", _("Until next Monday, 09:00")

    def end(self) -> datetime:
        now = timezone.now()
        morning = timezone.localtime(now).replace(hour=9, minute=0, second=0, microsecond=0)
        return {
            Preset.HOUR: now + timedelta(hours=1),
            Preset.FOUR_HOURS: now + timedelta(hours=4),
            Preset.TOMORROW: morning + timedelta(days=1),
            Preset.MONDAY: morning + timedelta(days=7 - morning.weekday()),
        }[self]


@transaction.atomic
def snooze(conversation: Conversation, user: User, *, until: datetime, seen_seq: int) -> None:
    """It becomes this user's, so that it has someone to come back to."""
    if not timedelta() < until - timezone.now() <= LONGEST_SNOOZE:
        raise Refused(_("Choose a time in the future, at most a year from now."))
    if conversation.lock().mode != Mode.STAFF:
        raise Refused(_("Only a conversation that is with staff can be snoozed."))
    locked = take_over(conversation, user)
    require_nothing_unread(locked, seen_seq)
    locked.snoozed_until, locked.unread = until, 0
    locked.save(update_fields=["snoozed_until", "unread"])


def wake(conversations: QuerySet[Conversation]) -> None:
    """As unread, so that its agent is told, and it returns to the queue if they are away."""
    conversations.exclude(snoozed_until=None).update(snoozed_until=None, unread=1, updated_at=timezone.now())


def wake_due() -> None:
    due = Conversation.objects.filter(mode=Mode.STAFF, waiting_since=None, snoozed_until__lte=timezone.now())
    # An update takes SQLite's write lock even when it changes nothing.
    if due.exists():
        wake(due)
