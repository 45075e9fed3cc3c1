"""The frame around each step of the set-up."""

from django.conf import settings
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from support_bot.ops import health
from support_bot.owner.setup.probing import progress_of, start_probe
from support_bot.owner.setup.step import Step
from support_bot.owner.setup.steps import STEPS


def shown_steps() -> list[Step]:
    return [step for step in STEPS.values() if step.is_shown()]


def step_named(name: str) -> Step:
    if name not in STEPS or not STEPS[name].is_shown():
        raise Http404
    return STEPS[name]


def resume(request: HttpRequest) -> HttpResponse:
    """Once the set-up has begun, the last step is its overview."""
    first, *_others, last = shown_steps()
    return redirect("setup-step", (last if first.is_done() else first).name)


def page(request: HttpRequest, name: str) -> HttpResponse:
    step = step_named(name)
    response = step.view(request)
    if isinstance(response, TemplateResponse):
        response.context_data = admin.site.each_context(request) | frame_of(step) | (response.context_data or {})
    return response


def frame_of(step: Step) -> dict[str, object]:
    steps = shown_steps()
    place = steps.index(step)
    progress = [progress_of(each) for each in steps]
    return {
        "title": step.title,
        "steps": progress,
        "current": progress[place],
        "worker_is_away": bool(settings.REDIS_URL and health.failure_of(health.probe_worker)),
        "number": place + 1,
        "previous": steps[place - 1] if place else None,
        "next": steps[place + 1] if step != steps[-1] else None,
    }


@require_POST
def test_again(request: HttpRequest, name: str) -> HttpResponse:
    step = step_named(name)
    if step.probe and progress_of(step).state != "testing":
        start_probe(request, name)
    return redirect("setup-step", name)
