"""Replaying cases on the published version and the draft: the price, the progress and the answers."""

import math

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from orders.common.errors import Refused
from support_bot.evaluation import replays
from support_bot.evaluation.differences import Difference, Side, total
from support_bot.evaluation.estimate import estimate
from support_bot.evaluation.saved_cases import recent_questions, saved_cases
from support_bot.llm import has_model
from support_bot.models import Replay, SavedCase
from support_bot.owner.views.access import render_page
from support_bot.teaching.versions import draft, latest_version, teaching_in

RECENT_CHOICES, USUAL_RECENT = (0, 10, 20, 50), 10


class LimitForm(forms.Form):
    max_spend = forms.FloatField(
        label=gettext_lazy("Stop at (US dollars)"),
        help_text=gettext_lazy("The answer under way is finished, so it can end a little above this."),
        min_value=0.01,
    )


def overview(request: HttpRequest) -> HttpResponse:
    replays.mark_abandoned_replays()
    recent = next((each for each in RECENT_CHOICES if str(each) == request.GET.get("recent")), USUAL_RECENT)
    questions, teachings = recent_questions(recent), [latest_version(), draft()]
    cases = saved_cases() + questions
    price = estimate(cases, teachings)
    is_posted, form = request.method == "POST", None
    if price:
        form = LimitForm(request.POST if is_posted else None, initial={"max_spend": math.ceil(price * 200) / 100})
    if is_posted and (not form or form.is_valid()):
        try:
            replay = replays.start_replay(cases, max_spend=form.cleaned_data["max_spend"] if form else None)
            return redirect("teach-replay-result", replay.pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
    context = {
        "title": _("Replay"),
        "saved": SavedCase.objects.select_related("customer"),
        "recent": recent,
        "recent_choices": RECENT_CHOICES,
        "questions": len(questions),
        "answers": 2 * sum(len(each.case["messages"]) for each in cases),
        "price": price,
        "form": form,
        "has_model": has_model(),
        "is_unchanged": teachings[0].digest == teachings[1].digest,
        "replays": Replay.objects.all(),
    }
    return render_page(request, "replays", context)


def result(request: HttpRequest, pk: int) -> HttpResponse:
    replays.mark_abandoned_replays()
    replay = get_object_or_404(Replay, pk=pk)
    rows = list(replay.cases.select_related("customer"))
    played = [(row, Difference(*(Side(**side) for side in row.answers))) for row in rows if row.answers]
    played.sort(key=lambda each: (not each[1].is_worse, not each[1].acts_differently, not each[1].reads_differently))
    differences = [difference for _row, difference in played]
    context = {
        "title": _("Replay"),
        "replay": replay,
        "played": played,
        "count": len(rows),
        "acting_differently": sum(each.acts_differently for each in differences),
        "published": totals([each.published for each in differences]),
        "draft": totals([each.draft for each in differences]),
        "is_outdated": teaching_in(replay).digest != draft().digest,
        "has_model": has_model(),
    }
    return render_page(request, "replay", context)


def totals(sides: list[Side]) -> dict[str, float | None]:
    return {
        "failed": sum(bool(side.failures) for side in sides),
        "handoffs": sum(side.was_handed_off for side in sides),
        "cost": total([side.cost for side in sides]),
    }


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    replay = Replay.objects.running().filter(pk=pk).first()
    if not replay:
        return JsonResponse({"is_running": False})
    return JsonResponse(
        {"is_running": True, "played": replay.cases.filter(answers__isnull=False).count(), "cost": replay.cost}
    )


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    replays.end_replay(pk, Replay.Status.STOPPED)
    return redirect("teach-replay-result", pk)


@require_POST
def remove_case(request: HttpRequest, pk: int) -> HttpResponse:
    SavedCase.objects.filter(pk=pk).delete()
    return redirect("teach-replay")
