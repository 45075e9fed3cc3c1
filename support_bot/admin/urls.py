"""The desk's pages that are not about one model."""

from collections.abc import Callable

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.urls import include, path, re_path

from support_bot.admin import ask, cases, dashboard, shop_writes, suggestions


def needing(permission: str, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    return admin.site.admin_view(permission_required(f"support_bot.{permission}", raise_exception=True)(view))


def to_the_outbox(request: HttpRequest) -> HttpResponse:
    address = request.get_full_path().replace("/webhook/", "/delivery/", 1)
    return HttpResponsePermanentRedirect(address, preserve_request=True)


urlpatterns = [
    re_path("^orders/webhook/", to_the_outbox),
    path("dashboard/", needing("view_dashboard", dashboard.dashboard), name="dashboard"),
    path("requests/", needing("handle_request", shop_writes.page), name="requests"),
    path("requests/<uuid:pk>/", needing("handle_request", shop_writes.act_on), name="request"),
    path("suggestions/", needing("answer_conversation", suggestions.button)),
    path("suggestions/for/<uuid:pk>/", needing("answer_conversation", suggestions.start)),
    path("suggestions/<uuid:key>/", needing("answer_conversation", suggestions.result), name="suggestion"),
    path("cases/<uuid:pk>/", needing("export_conversation", cases.download_one), name="evaluation-case"),
    path("ask/", needing("ask_about_shop", ask.ask_page), name="ask"),
    path("ask/api/", include(ask.api_urls)),
]
