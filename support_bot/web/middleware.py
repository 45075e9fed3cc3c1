from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import translation
from django.utils.translation import gettext as _

from orders.validation import is_storable

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors {framers}"
)


def content_security_policy(get_response: View) -> View:
    """Allow no inline code and no other host, unless a view has set a policy of its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY.format(framers="'none'"))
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


def in_language_asked(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Obey `?language=`. A framed page gets no cookie to go by."""

    def translated(request: HttpRequest) -> HttpResponseBase:
        if (language := request.GET.get("language")) in dict(settings.LANGUAGES):
            translation.activate(language)
        return view(request)

    return translated
