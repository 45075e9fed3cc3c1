from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date
from typing import Literal, TypedDict

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from support_bot.desk.figures import MAX_DAYS, TOKENS, Figures, last_days

Days = dict[date, Figures]
RANGES = ["7", "30", str(MAX_DAYS)]
NOTHING = "–"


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


def chart(
    days: Days, title: str, headline: str, value: Callable[[Figures], float | None], pattern: str, top: float = 0
) -> Chart:
    """Bars for an SVG that is 100 high, and 10 wide for each day."""
    values = {day: value(figures) for day, figures in days.items()}
    top = top or max(each or 0 for each in values.values())
    bars: list[Bar] = [
        {
            "x": 10 * n + 1,
            "height": max(1, round(100 * each / top)) if each else 0,
            "day": day,
            "label": NOTHING if each is None else pattern.format(each),
        }
        for n, (day, each) in enumerate(values.items())
    ]
    return {"title": title, "headline": headline, "bars": bars, "width": 10 * len(bars), "top": pattern.format(top)}


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else NOTHING


def model_sum(figures: Figures, *names: str) -> float:
    return sum(row[name] for row in figures["models"].values() for name in names)


def summed(days: Days, section: Literal["models", "tools"]) -> dict[str, Counter[str]]:
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for figures in days.values():
        for name, row in figures[section].items():
            rows[name].update(row)
    return dict(sorted(rows.items()))


def charts(days: Days) -> list[Chart]:
    count, unaided = sum(f["conversations"] for f in days.values()), sum(f["unaided"] for f in days.values())
    up, down = sum(f["up"] for f in days.values()), sum(f["down"] for f in days.values())
    tokens, cost, unpriced = (
        sum(model_sum(f, *names) for f in days.values()) for names in (TOKENS, ["cost"], ["unpriced"])
    )
    seconds = sorted(f["first_words_ms"] / 1000 for f in days.values() if f["first_words_ms"] is not None)
    typical_wait = f"{seconds[len(seconds) // 2]:.2f} s" if seconds else NOTHING
    spent = _("%(cost)s + unpriced") % {"cost": f"${cost:,.2f}"} if unpriced else f"${cost:,.2f}"
    return [
        chart(days, _("Conversations"), f"{count:,}", lambda f: f["conversations"], "{:,}"),
        chart(
            days,
            _("Ended without a person"),
            percent(unaided, count),
            lambda f: share(f["unaided"], f["conversations"]),
            "{:.0%}",
            1,
        ),
        chart(
            days,
            _("Rated helpful"),
            f"{percent(up, up + down)} ({up:,}/{up + down:,})",
            lambda f: share(f["up"], f["up"] + f["down"]),
            "{:.0%}",
            1,
        ),
        chart(days, _("Time to first words (median)"), typical_wait, lambda f: f["first_words_ms"], "{:,} ms"),
        chart(days, _("Tokens"), f"{tokens:,.0f}", lambda f: model_sum(f, *TOKENS), "{:,.0f}"),
        chart(days, _("Cost"), spent, lambda f: model_sum(f, "cost"), "${:,.2f}"),
    ]


def tool_chart(days: Days, name: str) -> Chart:
    return chart(days, name, "", lambda f: f["tools"].get(name, {}).get("calls", 0), "{:,}")


def dashboard(request: HttpRequest) -> HttpResponse:
    chosen = request.GET["days"] if request.GET.get("days") in RANGES else "30"
    days = last_days(int(chosen))
    tools = [
        {"name": name, **row, "average_ms": row["ms"] / row["calls"], "chart": tool_chart(days, name)}
        for name, row in summed(days, "tools").items()
    ]
    context: dict[str, object] = {
        "title": _("Dashboard"),
        "ranges": RANGES,
        "chosen": chosen,
        "charts": charts(days),
        "tools": tools,
    }
    context |= {
        "models": [{"name": name, **row} for name, row in summed(days, "models").items()],
        "first": min(days),
        "last": max(days),
    }
    return render(request, "desk/dashboard.html", admin.site.each_context(request) | context)
