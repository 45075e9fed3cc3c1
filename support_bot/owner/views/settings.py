"""A page for each section of the settings, and the record of their changes."""

from collections.abc import Mapping
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from orders.common.settings import SECTIONS
from support_bot.models import SettingChange
from support_bot.owner.configuring import BadSettings
from support_bot.owner.setting_changes import described
from support_bot.owner.settings_form import SettingsForm
from support_bot.owner.views.access import render_page

CHANGES_ON_A_PAGE = 50


def section(request: HttpRequest, name: str = "shop") -> HttpResponse:
    if name not in SECTIONS:
        raise Http404
    names = [setting.name for setting in SECTIONS[name].settings]
    form = SettingsForm(names, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            report(request, form, form.save(by=cast(User, request.user)))
        except BadSettings as refusal:
            form.add_problems(refusal)
        else:
            return redirect("settings-section", name=name)
    context = {"title": SECTIONS[name].title, "current": name, "form": form, "is_demo": settings.SUPPORT_DEMO}
    return page(request, "settings", context)


def report(request: HttpRequest, form: SettingsForm, changes: list[SettingChange]) -> None:
    messages.success(request, _("Saved. It takes effect within seconds.") if changes else _("Nothing was changed."))
    for label in form.forgotten(changes):
        notice = _("“%(secret)s” was forgotten, because the address that it is sent to has changed. Enter it again.")
        messages.warning(request, notice % {"secret": label})


def changes(request: HttpRequest) -> HttpResponse:
    listed = Paginator(SettingChange.objects.select_related("by"), CHANGES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"title": _("Record of changes"), "listed": listed, "changes": [described(each) for each in listed]}
    return page(request, "setting_changes", context)


def page(request: HttpRequest, template: str, context: Mapping[str, object]) -> HttpResponse:
    return render_page(request, template, {"sections": SECTIONS.values(), **context})
