"""Opening hours, day by day."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import groupby
from typing import Any, NamedTuple

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from support_bot.chat.opening_hours import DAYS, parse_shifts


class Shift(NamedTuple):
    start: str
    end: str


# Each day's shifts, from Monday. A closed day has none.
Week = list[list[Shift]]
USUAL, BLANK = Shift("09:00", "18:00"), Shift("", "")


def clock_time(since_midnight: timedelta) -> str:
    minutes = since_midnight.seconds // 60
    return f"{minutes // 60:02}:{minutes % 60:02}"


def week_in(text: str) -> Week:
    week: Week = [[] for _day in DAYS]
    with suppress(ValueError):  # The system check names a malformed one in the environment.
        for weekday, start, end in parse_shifts(text):
            week[(weekday + start.days) % 7].append(Shift(clock_time(start), clock_time(end)))
    return week


def text_of(week: Week) -> str:
    parts = []
    for shifts, alike in groupby(zip(DAYS, week, strict=True), key=lambda day: day[1]):
        names = [name.title() for name, _shifts in alike]
        days = names[0] if len(names) == 1 else f"{names[0]}-{names[-1]}"
        parts += [f"{days} {shift.start}-{shift.end}" for shift in shifts]
    return ", ".join(parts)


class HoursInput(forms.Widget):
    template_name = "owner/controls/hours.html"
    use_fieldset = True

    def get_context(self, name: str, value: Week, attrs: dict[str, Any] | None) -> dict[str, Any]:
        days = [
            {"name": f"{name}-{day}", "label": WEEKDAYS[number], "is_open": bool(shifts), "shifts": shifts or [USUAL]}
            for number, (day, shifts) in enumerate(zip(DAYS, value, strict=True))
        ]
        return super().get_context(name, None, attrs) | {"days": days}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Week:
        return [self.shifts_in(data, f"{name}-{day}") if data.get(f"{name}-{day}") else [] for day in DAYS]

    def shifts_in(self, data: Mapping[str, Any], day: str) -> list[Shift]:
        values = data.getlist if isinstance(data, MultiValueDict) else lambda key: data.get(key, [])
        shifts = map(Shift, values(f"{day}-start"), values(f"{day}-end"))
        return [shift for shift in shifts if shift != BLANK] or [BLANK]


class HoursField(forms.Field):
    widget = HoursInput

    def __init__(self, text: str) -> None:
        super().__init__(initial=text_of(week_in(text)))

    def prepare_value(self, value: str | Week) -> Week:
        return week_in(value) if isinstance(value, str) else value

    def to_python(self, value: Any) -> str:
        text = text_of(self.prepare_value(value))
        try:
            parse_shifts(text)
        except ValueError:
            raise forms.ValidationError(_("Give each open day a time to open and a time to close.")) from None
        return text
