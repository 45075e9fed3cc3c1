"""The dashboard's figures, a day at a time, in the shop's time zone."""

from datetime import date, timedelta
from statistics import median
from typing import NotRequired, TypedDict

from django.conf import settings
from django.db.models import Count, Q, Sum
from django.utils import timezone

from orders.reports import start_of
from support_bot.desk.outcomes import review
from support_bot.desk.team_figures import TeamFigures, add_up_team
from support_bot.lib.histograms import Histogram, histogram_of
from support_bot.models import Conversation, DayFigures, ModelCall, Run, ToolCall, Turn

# A conversation can still reach a person some days after it began.
DAYS_STILL_CHANGING = 7
MAX_DAYS = 90
TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


class Figures(TypedDict):
    """One day, as `DayFigures` stores it."""

    conversations: int
    unaided: int  # Conversations that needed no person.
    up: int  # Replies rated helpful.
    down: int
    first_words_ms: int | None  # The median wait.
    models: dict[str, dict[str, float]]  # For each model: calls, unpriced, cost and each of `TOKENS`.
    tools: dict[str, dict[str, int]]  # For each tool: calls, errors and ms.
    # A day that an earlier release stored, and retention has since erased, lacks the rest.
    first_words: NotRequired[Histogram]
    outcomes: NotRequired[dict[str, int]]
    topics: NotRequired[dict[str, dict[str, int]]]  # For each topic: conversations and resolved.
    team: NotRequired[TeamFigures]


def add_up(day: date) -> Figures:
    start, end = start_of(day), start_of(day + timedelta(1))

    def during(field: str = "created_at") -> Q:
        return Q(**{f"{field}__gte": start, f"{field}__lt": end})

    for_customers = ~Q(conversation__in=Conversation.objects.with_staff_asking().values("pk"))
    conversations = Conversation.objects.with_shoppers().filter(during(), last_seq__gt=0)
    runs = Run.objects.filter(during(), for_customers).values_list("first_words_ms", flat=True)
    waits = sorted(wait for wait in runs if wait is not None)
    outcomes, topics = review(start, end)
    models = ModelCall.objects.filter(during(), for_customers).values("model")
    tools = ToolCall.objects.filter(during(), for_customers).exclude(version=None).values("tool")
    counts = conversations.aggregate(all=Count("pk"), unaided=Count("pk", filter=Q(needed_person=False)))
    ratings = Turn.objects.filter(during("rated_at"), for_customers).aggregate(
        up=Count("pk", filter=Q(rating="up")), down=Count("pk", filter=Q(rating="down"))
    )
    return {
        "conversations": counts["all"],
        "unaided": counts["unaided"],
        "up": ratings["up"],
        "down": ratings["down"],
        "first_words_ms": round(median(waits)) if waits else None,
        "first_words": histogram_of(waits),
        "outcomes": outcomes,
        "topics": topics,
        "team": add_up_team(start, end),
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


def store(day: date, *, keeping: Figures | None = None) -> Figures:
    row = DayFigures(day, {**add_up(day), **(keeping or {})})
    DayFigures.objects.bulk_create([row], update_conflicts=True, unique_fields=["day"], update_fields=["figures"])
    return row.figures


def is_whole(day: date) -> bool:
    """Whether retention has yet to reach it. Once it has, the day keeps the figures that it had."""
    return not settings.SUPPORT_RETENTION_DAYS or (timezone.localdate() - day).days < settings.SUPPORT_RETENTION_DAYS


def last_days(count: int) -> dict[date, Figures]:
    """Today is added up now. Earlier days are stored, and one from an earlier release gains what it lacks."""
    today = timezone.localdate()
    days = [today - timedelta(n) for n in range(count - 1, 0, -1)]
    stored = dict(DayFigures.objects.filter(day__in=days).values_list("day", "figures"))
    for day in days:
        if day not in stored or ("outcomes" not in stored[day] and is_whole(day)):
            stored[day] = store(day, keeping=stored.get(day))
    return {day: stored[day] for day in days} | {today: add_up(today)}


def refresh_figures() -> None:
    recent = (timezone.localdate() - timedelta(age) for age in range(1, DAYS_STILL_CHANGING + 1))
    for day in filter(is_whole, recent):
        store(day)
    last_days(MAX_DAYS)
