"""The dashboard's figures, a day at a time, in the shop's time zone."""

from datetime import date, timedelta
from statistics import median
from typing import NotRequired, TypedDict

from django.conf import settings
from django.db.models import Count, Max, Min, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from orders.reports import start_of
from support_bot.desk.outcomes import Review, review
from support_bot.desk.team_figures import TeamFigures, add_up_team
from support_bot.lib.histograms import Histogram, histogram_of
from support_bot.models import Conversation, DayFigures, ModelCall, Run, ToolCall, Turn

# Tags, spam and erasures leave no time on record, so these days are added up again whether or not a change shows.
DAYS_STILL_CHANGING = 7
# More conversations than this are left for the worker to review again, or a visit would wait for them.
REVIEWED_ON_A_VISIT = 2000
MAX_DAYS = 90
TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


class Figures(TypedDict):
    """One day, as `DayFigures` stores it."""

    conversations: int
    up: int  # Replies rated helpful.
    down: int
    first_words_ms: int | None  # The median wait.
    models: dict[str, dict[str, float]]  # For each model: calls, unpriced, cost and each of `TOKENS`.
    tools: dict[str, dict[str, int]]  # For each tool: calls, errors and ms.
    # A day that an earlier release stored, and retention has since erased, lacks the rest.
    first_words: NotRequired[Histogram]
    review: NotRequired[Review]
    team: NotRequired[TeamFigures]
    zone: NotRequired[str]  # Whose midnights bound the day.


def add_up(day: date) -> Figures:
    start, end = start_of(day), start_of(day + timedelta(1))

    def during(field: str = "created_at") -> Q:
        return Q(**{f"{field}__gte": start, f"{field}__lt": end})

    for_customers = ~Q(conversation__in=Conversation.objects.with_staff_asking().values("pk"))
    # What spam has cost was still spent, so the models' figures keep it.
    counted = for_customers & ~Q(conversation__in=Conversation.objects.exclude(set_aside="").values("pk"))
    runs = Run.objects.filter(during(), counted).values_list("first_words_ms", flat=True)
    waits = sorted(wait for wait in runs if wait is not None)
    models = ModelCall.objects.filter(during(), for_customers).values("model")
    tools = ToolCall.objects.filter(during(), counted).exclude(version=None).values("tool")
    ratings = Turn.objects.filter(during("rated_at"), counted, conversation__is_preview=False).aggregate(
        up=Count("pk", filter=Q(rating="up")), down=Count("pk", filter=Q(rating="down"))
    )
    return {
        "conversations": Conversation.objects.worth_counting().filter(during()).count(),
        "up": ratings["up"],
        "down": ratings["down"],
        "first_words_ms": round(median(waits)) if waits else None,
        "first_words": histogram_of(waits),
        "review": review(start, end),
        "team": add_up_team(start, end),
        "zone": timezone.get_current_timezone_name(),
        "models": {
            row.pop("model"): {name.removeprefix("all_"): float(value or 0) for name, value in row.items()}
            for row in models.annotate(
                calls=Count("pk"),
                unpriced=Count("pk", filter=Q(cost=None)),
                **{f"all_{name}": Sum(name) for name in (*TOKENS, "cost")},
            )
        },
        "tools": {
            row["tool"]: {"calls": row["calls"], "errors": row["errors"], "ms": row["ms"]}
            for row in tools.annotate(
                calls=Count("pk"), errors=Count("pk", filter=Q(is_error=True)), ms=Sum("duration_ms")
            )
        },
    }


def store(day: date, *, keeping: Figures | None = None) -> DayFigures:
    """With `keeping`, only the review is made anew, and whatever an earlier release did not store."""
    checked_at, figures = timezone.now(), add_up(day)
    if keeping and is_of_another_zone(keeping) and is_whole(day):
        keeping = None
    row = DayFigures(day, {**figures, **(keeping or {}), "review": figures["review"]}, checked_at)
    DayFigures.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["day"], update_fields=["figures", "checked_at"]
    )
    return row


def is_of_another_zone(figures: Figures) -> bool:
    return figures.get("zone") not in (None, timezone.get_current_timezone_name())


def is_whole(day: date) -> bool:
    """Whether retention has yet to reach it. Once it has, the day keeps the figures that it had."""
    return not settings.SUPPORT_RETENTION_DAYS or (timezone.localdate() - day).days < settings.SUPPORT_RETENTION_DAYS


def stored_days(count: int) -> list[DayFigures]:
    """Those before today. One from an earlier release is reviewed if its conversations are still there."""
    days = [timezone.localdate() - timedelta(n) for n in range(count - 1, 0, -1)]
    rows = DayFigures.objects.in_bulk(days)
    missing = [day for day in days if day not in rows]
    if missing:
        rows |= store_empty_days(missing)
    for day in days:
        if day not in rows:
            rows[day] = store(day)
        elif "review" not in rows[day].figures and has_its_conversations(rows[day]):
            rows[day] = store(day, keeping=rows[day].figures)
    return [rows[day] for day in days]


def store_empty_days(days: list[date]) -> dict[date, DayFigures]:
    """Those before the first conversation are all alike. One by one, they would keep a new worker busy for seconds."""
    checked_at = timezone.now()
    first = Conversation.objects.aggregate(at=Min("created_at"))["at"] or checked_at
    empty = [day for day in days if day < timezone.localdate(first)]
    if not empty:
        return {}
    figures = add_up(empty[0])
    rows = DayFigures.objects.bulk_create(
        (DayFigures(day, figures, checked_at) for day in empty), ignore_conflicts=True
    )
    return {row.day: row for row in rows}


def has_its_conversations(row: DayFigures) -> bool:
    """A few may have been erased on request. But those that retention spares are no fair sample of their day."""
    begun = Conversation.objects.worth_counting().filter(
        created_at__gte=start_of(row.day), created_at__lt=start_of(row.day + timedelta(1))
    )
    return begun.exists() if is_whole(row.day) else begun.count() >= row.figures["conversations"] > 0


def outdated(rows: list[DayFigures]) -> list[DayFigures]:
    """Days with a conversation whose three days were not over, or that has been written in or rated since.

    So are all days after the shop's time zone has changed.
    """
    checked = {row.day: row.checked_at for row in rows if row.checked_at and is_whole(row.day)}
    if not checked:
        return []
    since = min(checked.values())
    written = Conversation.objects.filter(updated_at__gte=since).values_list(TruncDate("created_at"))
    rated = Turn.objects.filter(rated_at__gte=since).order_by().values_list(TruncDate("conversation__created_at"))
    changes = [*written.annotate(at=Max("updated_at")), *rated.annotate(at=Max("rated_at"))]
    changed = {day for day, at in changes if day in checked and at >= checked[day]}
    changed |= {row.day for row in rows if row.day in checked and is_of_another_zone(row.figures)}
    return [row for row in rows if row.day in changed or (row.day in checked and is_open(row.figures["review"]))]


def is_open(stored: Review) -> bool:
    return stored["old_enough"] < sum(stored["outcomes"].values())


def last_days(count: int) -> dict[date, Figures]:
    """Today is added up now, and earlier days are stored."""
    rows = stored_days(count)
    due = outdated(rows)
    if sum(row.figures["conversations"] for row in due) <= REVIEWED_ON_A_VISIT:
        rows += [store(row.day, keeping=row.figures) for row in due]
    today = timezone.localdate()
    return {row.day: row.figures for row in rows} | {today: add_up(today)}


def refresh_figures() -> None:
    began = timezone.now()
    recent = (timezone.localdate() - timedelta(age) for age in range(1, DAYS_STILL_CHANGING + 1))
    fresh = [store(day).day for day in recent if is_whole(day)]
    rows = stored_days(MAX_DAYS)
    for row in outdated(rows):
        if row.day not in fresh:
            store(row.day, keeping=row.figures)
    # The rest are unchanged. Saying so keeps the next search for changes short.
    DayFigures.objects.filter(day__in=[row.day for row in rows], checked_at__lt=began).update(checked_at=began)
