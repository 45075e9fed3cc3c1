"""The pages that customers see."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page
from django.views.i18n import JavaScriptCatalog

from orders.common.text import storable
from orders.models import Customer, DiscountCode
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.llm import has_model
from support_bot.models import Article


def shop_context(request: HttpRequest) -> dict[str, str]:
    return {"shop_name": settings.SUPPORT_SHOP_NAME}


def chat_context() -> dict[str, object]:
    suggestions = [_("Where is my parcel?"), _("Show my recent orders"), _("How much is shipping?")]
    if DiscountCode.objects.exists():
        suggestions.append(_("Check a discount code"))
    return {"suggestions": suggestions, "basic_mode": not has_model(), "max_length": MAX_MESSAGE_LENGTH}


@never_cache
def chat(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        if not settings.SUPPORT_VISITORS:
            return redirect_to_login(request.get_full_path())
        return render(request, "chat/page.html", chat_context() | {"offers_sign_in": True})
    customer = Customer.objects.filter(user=request.user.pk).first()
    if customer is None:
        return render(request, "chat/no_customer.html", status=403)
    return render(request, "chat/page.html", chat_context() | {"customer": customer})


def article(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "chat/article.html", {"article": get_object_or_404(Article, slug=storable(slug))})


@gzip_page
@cache_control(no_cache=True)
@conditional_page
def translations(request: HttpRequest) -> HttpResponseBase:
    return JavaScriptCatalog.as_view(packages=["support_bot"])(request)


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request, whose session and user may be what has failed."""
    context = shop_context(request) | {"LANGUAGE_CODE": get_language()}
    return HttpResponse(render_to_string("500.html", context), status=500)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "403_csrf.html", status=403)


def in_language_asked(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Obey `?language=`. A framed page gets no cookie to go by."""

    def translated(request: HttpRequest) -> HttpResponseBase:
        language = request.GET.get("language")
        if language in dict(settings.LANGUAGES):
            translation.activate(language)
        return view(request)

    return translated
