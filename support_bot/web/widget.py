"""The chat on the shop's own site: a launcher script, and the page that it frames."""

import json

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page

from orders.common.languages import supported_variant
from support_bot.identity.previews import is_preview
from support_bot.lib.colours import colours
from support_bot.lib.content_policy import policy
from support_bot.web.pages import chat_context


@cache_control(no_cache=True)
@conditional_page
def theme(request: HttpRequest) -> HttpResponse:
    return HttpResponse(
        ":root, :host {{ --accent: {accent}; --on-accent: {on_accent}; }}".format(**colours()), content_type="text/css"
    )


@gzip_page
@cache_control(max_age=60)
@conditional_page
def launcher(request: HttpRequest) -> HttpResponse:
    words = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            words[language] = {
                "label": _("Chat with %(shop)s") % {"shop": settings.SUPPORT_SHOP_NAME},
                "unread": _("new messages"),
                "loading": _("Opening the chat…"),
                "failed": _("The chat could not be opened."),
                "retry": _("Try again"),
                "close": _("Close"),
            }
    context = colours() | {
        "words": json.dumps(words),
        "shop_language": supported_variant(settings.SUPPORT_LANGUAGE),
        "for_staff_only": settings.SUPPORT_STAGE == "staff",
    }
    return render(request, "widget/launcher.js", context, "text/javascript; charset=utf-8")


@gzip_page  # Safe only as this page holds no secret, not even a CSRF token.
@xframe_options_exempt
def embedded(request: HttpRequest) -> HttpResponse:
    if settings.SUPPORT_STAGE == "staff" and not is_preview(request.GET.get("preview", "")):
        return HttpResponseForbidden(_("The chat is not open yet."), content_type="text/plain; charset=utf-8")
    origins = settings.SUPPORT_WIDGET_ORIGINS
    widget = {"origins": origins, "visitors": settings.SUPPORT_VISITORS}
    response = render(request, "widget/page.html", chat_context() | {"widget": widget})
    response["Content-Security-Policy"] = policy(framers=origins)
    return response
