from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NotRequired, TypedDict

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from support_bot.chat.handoff import staff_name
from support_bot.desk.figures import MAX_DAYS, TOKENS, Figures, last_days
from support_bot.desk.outcomes import RESOLVED, TAG, ConversationOutcome, Review, topic_label
from support_bot.desk.team_figures import AgentFigures
from support_bot.desk.views.gifts import gifts_since
from support_bot.desk.views.reasons import explain
from support_bot.lib.histograms import Histogram, median_of

Days = dict[date, Figures]
RANGES = ["7", "30", str(MAX_DAYS)]
NOTHING = "–"
MAX_TOPICS = 15
MAX_REASONS = 10


class Bar(TypedDict):
    x: int
    height: int
    day: date
    label: str


class Chart(TypedDict):
    title: str
    headline: str
    bars: list[Bar]
    width: int
    top: str  # The value that a bar of full height stands for.
    note: NotRequired[str]


def chart(
    days: Days,
    title: str,
    headline: str,
    value: Callable[[Figures], float | None],
    pattern: str | Callable[[float], str],
    top: float = 0,
) -> Chart:
    """Bars for an SVG that is 100 high, and 10 wide for each day."""
    label = pattern.format if isinstance(pattern, str) else pattern
    values = {day: value(figures) for day, figures in days.items()}
    top = top or max(each or 0 for each in values.values())
    bars: list[Bar] = [
        {
            "x": 10 * n + 1,
            "height": max(1, round(100 * each / top)) if each else 0,
            "day": day,
            "label": NOTHING if each is None else label(each),
        }
        for n, (day, each) in enumerate(values.items())
    ]
    return {"title": title, "headline": headline, "bars": bars, "width": 10 * len(bars), "top": label(top)}


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else NOTHING


def duration(ms: float | None) -> str:
    if ms is None:
        return NOTHING

    def in_units_of(unit: int) -> str:
        return f"{ms / unit:,.{2 if ms < 10 * unit else 1}f}"

    if ms < 60_000:
        return _("%(seconds)s s") % {"seconds": in_units_of(1000)}
    if ms < 3_600_000:
        return _("%(minutes)s min") % {"minutes": in_units_of(60_000)}
    return _("%(hours)s h") % {"hours": in_units_of(3_600_000)}


def model_sum(figures: Figures, *names: str) -> float:
    return sum(row[name] for row in figures["models"].values() for name in names)


def summed(tables: Iterable[Mapping[str, Mapping[str, float]]]) -> dict[str, Counter[str]]:
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for table in tables:
        for name, row in table.items():
            rows[name].update(row)
    return dict(sorted(rows.items()))


def reviews(*days: Figures) -> list[Review]:
    return [figures["review"] for figures in days if "review" in figures]


def outcome_counts(*days: Figures) -> Counter[str]:
    return sum((Counter(review["outcomes"]) for review in reviews(*days)), Counter())


def resolved_of(*days: Figures, outcomes: Sequence[str] = RESOLVED) -> tuple[int, int]:
    counts = outcome_counts(*days)
    return sum(counts[outcome] for outcome in outcomes), sum(review["old_enough"] for review in reviews(*days))


def needing_staff_of(*days: Figures) -> tuple[int, int]:
    counts = outcome_counts(*days)
    return counts[ConversationOutcome.STAFF], counts.total()


def resolved_chart(days: Days) -> Chart:
    headline = percent(*resolved_of(*days.values()))
    drawn = chart(days, _("Resolved by the assistant"), headline, lambda f: share(*resolved_of(f)), "{:.0%}", 1)
    drawn["note"] = _("%(confirmed)s confirmed · %(assumed)s assumed · %(count)s too recent to tell") % {
        "confirmed": percent(*resolved_of(*days.values(), outcomes=[ConversationOutcome.CONFIRMED])),
        "assumed": percent(*resolved_of(*days.values(), outcomes=[ConversationOutcome.ASSUMED])),
        "count": f"{outcome_counts(*days.values())[ConversationOutcome.TOO_RECENT]:,}",
    }
    return drawn


def team_chart(days: Days, title: str, name: Literal["waits", "times_to_close"]) -> Chart:
    def times(figures: Figures) -> Histogram:
        return figures["team"][name] if "team" in figures else {}

    headline = duration(median_of(*map(times, days.values())))
    return chart(days, title, headline, lambda f: median_of(times(f)), duration)


def charts(days: Days) -> list[Chart]:
    count = sum(f["conversations"] for f in days.values())
    up, down = sum(f["up"] for f in days.values()), sum(f["down"] for f in days.values())
    tokens, cost, unpriced = (
        sum(model_sum(f, *names) for f in days.values()) for names in (TOKENS, ["cost"], ["unpriced"])
    )
    typical_wait = duration(median_of(*(f.get("first_words", {}) for f in days.values())))
    spent = _("%(cost)s + unpriced") % {"cost": f"${cost:,.2f}"} if unpriced else f"${cost:,.2f}"
    return [
        chart(days, _("Conversations"), f"{count:,}", lambda f: f["conversations"], "{:,}"),
        resolved_chart(days),
        chart(
            days,
            _("Needed staff"),
            percent(*needing_staff_of(*days.values())),
            lambda f: share(*needing_staff_of(f)),
            "{:.0%}",
            1,
        ),
        chart(days, _("Time to first words (median)"), typical_wait, lambda f: f["first_words_ms"], duration),
        team_chart(days, _("Wait for a person (median)"), "waits"),
        team_chart(days, _("Time to close (median)"), "times_to_close"),
        chart(
            days,
            _("Rated helpful"),
            f"{percent(up, up + down)} ({up:,}/{up + down:,})",
            lambda f: share(f["up"], f["up"] + f["down"]),
            "{:.0%}",
            1,
        ),
        chart(days, _("Tokens"), f"{tokens:,.0f}", lambda f: model_sum(f, *TOKENS), "{:,.0f}"),
        chart(days, _("Cost"), spent, lambda f: model_sum(f, "cost"), "${:,.2f}"),
    ]


def tool_chart(days: Days, name: str) -> Chart:
    return chart(days, name, "", lambda f: f["tools"].get(name, {}).get("calls", 0), "{:,}")


def outcome_rows(days: Days) -> list[dict[str, object]]:
    counts = outcome_counts(*days.values())
    return [
        {"name": label, "count": counts[outcome], "share": percent(counts[outcome], counts.total())}
        for outcome, label in ConversationOutcome.choices
    ]


def reason_rows(days: Days) -> list[dict[str, object]]:
    counts = sum((Counter(review["reasons"]) for review in reviews(*days.values())), Counter[str]())
    needed_staff, _all = needing_staff_of(*days.values())
    return [
        {"reason": explain(reason), "count": count, "share": percent(count, needed_staff)}
        for reason, count in counts.most_common(MAX_REASONS)
    ]


def topic_rows(days: Days) -> list[dict[str, object]]:
    topics = summed(review["topics"] for review in reviews(*days.values()))
    commonest = sorted(topics.items(), key=lambda item: -item[1]["conversations"])[:MAX_TOPICS]
    return [
        {
            "name": topic_label(topic).removeprefix(TAG),
            "is_tag": topic.startswith(TAG),
            "count": row["conversations"],
            "resolved": percent(row["resolved"], row["old_enough"]),
        }
        for topic, row in commonest
    ]


def agent_rows(days: Days) -> list[dict[str, object]]:
    agents: defaultdict[int, list[AgentFigures]] = defaultdict(list)
    for team in (f["team"] for f in days.values() if "team" in f):
        for pk, row in team["agents"].items():
            agents[int(pk)].append(row)
    users = User.objects.in_bulk(list(agents))
    return [
        {
            "name": staff_name(users[pk]) if pk in users else _("A former colleague"),
            "conversations": sum(row["conversations"] for row in rows),
            "replies": sum(row["replies"] for row in rows),
            "closed": sum(row["closed"] for row in rows),
            "wait": duration(median_of(*(row["waits"] for row in rows))),
        }
        for pk, rows in sorted(agents.items(), key=lambda item: -sum(row["replies"] for row in item[1]))
    ]


def dashboard(request: HttpRequest) -> HttpResponse:
    chosen = request.GET["days"] if request.GET.get("days") in RANGES else "30"
    days = last_days(int(chosen))
    tools = [
        {"name": name, **row, "average_ms": row["ms"] / row["calls"], "chart": tool_chart(days, name)}
        for name, row in summed(f["tools"] for f in days.values()).items()
    ]
    context: dict[str, object] = {
        "title": _("Dashboard"),
        "is_paused": settings.SUPPORT_PAUSED,
        "ranges": RANGES,
        "chosen": chosen,
        "charts": charts(days),
        "outcomes": outcome_rows(days),
        "reasons": reason_rows(days),
        "gifts": gifts_since(min(days)),
        "topics": topic_rows(days),
        "agents": agent_rows(days),
        "never_answered": sum(f["team"]["never_answered"] for f in days.values() if "team" in f),
        "days_left_out": sum("review" not in f for f in days.values() if f["conversations"]),
        "tools": tools,
        "models": [{"name": name, **row} for name, row in summed(f["models"] for f in days.values()).items()],
        "first": min(days),
        "last": max(days),
    }
    return render(request, "desk/dashboard.html", admin.site.each_context(request) | context)
