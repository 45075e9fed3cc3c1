"""The first-run page: what is still to be set up."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from support_bot.lib.broker import enqueue
from support_bot.models import SetupTest
from support_bot.owner.setup import checklist, claim_test, is_running

SECONDS_BETWEEN_LOOKS = 3


def page(request: HttpRequest) -> HttpResponse:
    test, _is_new = SetupTest.objects.get_or_create(pk=1)
    if request.method == "POST":
        start_test(request)
        return redirect("setup")
    steps = checklist(test)
    context = {
        "title": _("Set-up"),
        "steps": steps,
        "done": sum(step.state == "ok" for step in steps),
        "can_test": any(each.step.is_slow() for each in steps),
        "test": test,
        "is_running": is_running(test),
    }
    response = render(request, "desk/setup.html", admin.site.each_context(request) | context)
    if context["is_running"]:
        response["Refresh"] = SECONDS_BETWEEN_LOOKS
    return response


def start_test(request: HttpRequest) -> None:
    if not claim_test():
        messages.warning(request, _("A test has only just run. Try again in half a minute."))
        return
    if not enqueue("try_setup", get_language()):
        SetupTest.objects.update(asked_at=None)
        messages.error(request, _("The test could not start, because Redis cannot be reached."))
