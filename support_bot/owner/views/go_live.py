"""How far the chat is live, and the switch that pauses the assistant."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.common.settings import SETTINGS
from support_bot.identity.previews import PREVIEW_DAYS, preview_token
from support_bot.ops.stored_settings import fixed_settings
from support_bot.owner.configuring import BadSettings, configure
from support_bot.owner.views.access import render_page


def page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if save(request, "SUPPORT_STAGE", request.POST.get("stage", "")):
            messages.success(request, _("Saved. The widget on your site follows within a minute."))
        return redirect("go-live")
    meanings = {
        "staff": _("Customers see no widget. Staff open a preview link, and try it on your own site."),
        "drafts": _(
            "Customers see the widget, and are told that a person will answer. "
            "Staff send, edit or discard each answer in the inbox."
        ),
        "live": _("Customers get each answer as it is written. Staff take over when they are asked for."),
    }
    context = {
        "title": _("Go live"),
        "stages": [(name, label, meanings[name]) for name, label in SETTINGS["SUPPORT_STAGE"].choices.items()],
        "chosen": settings.SUPPORT_STAGE,
        "is_fixed": "SUPPORT_STAGE" in fixed_settings(),
        "is_paused": settings.SUPPORT_PAUSED,
        "sites": settings.SUPPORT_WIDGET_ORIGINS,
        "preview": f"#support-preview={preview_token(cast(User, request.user))}",
        "preview_days": PREVIEW_DAYS,
    }
    return render_page(request, "go_live", context)


@require_POST
def pause(request: HttpRequest) -> HttpResponse:
    save(request, "SUPPORT_PAUSED", request.POST.get("paused", ""))
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else reverse("inbox"))


def save(request: HttpRequest, name: str, text: str) -> bool:
    if not text:  # `configure` would take it for the default, which is to answer everyone.
        messages.error(request, _("Nothing was chosen, so nothing has changed."))
        return False
    try:
        configure({name: text}, by=cast(User, request.user))
    except BadSettings as bad:
        messages.error(request, " ".join(bad.problems.values()))
        return False
    return True
