"""When staff are at the desk: `Mon-Fri 09:00-18:00, Sat 10:00-14:00`, in the shop's time zone."""

import re
from datetime import datetime, time, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAY, TIME = f"({'|'.join(DAYS)})", r"([01]?\d|2[0-4]):([0-5]\d)"
SHIFT = re.compile(rf"{DAY}(?:\s*-\s*{DAY})?\s+{TIME}\s*-\s*{TIME}")


def parse_shifts(hours: str) -> list[tuple[int, timedelta, timedelta]]:
    """Each shift's weekday, and its start and end counted from that day's midnight."""
    shifts = []
    for part in filter(None, map(str.strip, hours.lower().split(","))):
        match = SHIFT.fullmatch(part)
        if not match:
            raise ValueError(_("%(part)r is not a shift such as Mon-Fri 09:00-18:00.") % {"part": part})
        first, last = DAYS.index(match[1]), DAYS.index(match[2] or match[1])
        start, end = (timedelta(hours=int(match[n]), minutes=int(match[n + 1])) for n in (3, 5))
        overnight = timedelta(days=end <= start)
        shifts += [((first + n) % 7, start, end + overnight) for n in range((last - first) % 7 + 1)]
    return shifts


def next_opening(hours: str, now: datetime) -> datetime | None:
    """`None` while the desk is open, which with no hours set is always."""
    today = datetime.combine(timezone.localdate(now), time(), timezone.get_default_timezone())
    days = [today + timedelta(n) for n in range(-1, 8)]
    spans = [
        (day + start, day + end)
        for weekday, start, end in parse_shifts(hours)
        for day in days
        if day.weekday() == weekday
    ]
    start = min((start for start, end in spans if now < end), default=now)
    return start if start > now else None
