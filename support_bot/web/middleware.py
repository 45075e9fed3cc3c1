import logging
from collections.abc import Callable, Sequence

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from orders.validation import is_storable
from support_bot.lib.pictures import picture_origins
from support_bot.lib.storage import Unwritable

logger = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponse]


def policy(framers: Sequence[str] = ()) -> str:
    pictures, ancestors = " ".join(["'self'", "blob:", *picture_origins()]), " ".join(framers) or "'none'"
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self'; img-src {pictures}; connect-src 'self'; "
        f"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors {ancestors}"
    )


def content_security_policy(get_response: View) -> View:
    """Allow no inline code and other hosts only for pictures, unless a view has set a policy of its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy())
        return response

    return middleware


def refuse_unstorable_text(get_response: View) -> View:
    """Keep NUL and lone surrogates from every view. JSON is checked as it is parsed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # API routes take no forms, and read their own bodies within their own limits.
        form = [] if request.path_info.startswith("/api/") else list(request.POST.lists())
        if not is_storable([request.path, list(request.GET.lists()), form, request.COOKIES]):
            return JsonResponse({"detail": _("The request contains a character that cannot be stored.")}, status=400)
        return get_response(request)

    return middleware


class ExplainUnwritableStorage(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Unwritable):
            return None
        logger.error("A file could not be stored in %s", error)
        detail = _("The file could not be saved, as the shop's storage cannot be written to. Please try again later.")
        return JsonResponse({"detail": detail}, status=503)


def in_language_asked(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Obey `?language=`. A framed page gets no cookie to go by."""

    def translated(request: HttpRequest) -> HttpResponseBase:
        if (language := request.GET.get("language")) in dict(settings.LANGUAGES):
            translation.activate(language)
        return view(request)

    return translated
