"""Routes for load balancers and monitoring."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from support_bot.api.plumbing import bears_key
from support_bot.ops import health
from support_bot.ops.metrics import Metrics


def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    database = not health.failure_of(health.probe_database)
    parts = {
        "database": database,
        "broker": not health.failure_of(health.probe_broker),
        "worker": database and not health.failure_of(health.probe_worker),
        "storage": not health.failure_of(health.probe_storage),
    }
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


def metrics(request: HttpRequest) -> HttpResponse:
    if not bears_key(request, settings.SUPPORT_METRICS_TOKEN):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    names = filter(None, [settings.SUPPORT_MODEL, settings.SUPPORT_FALLBACK_MODEL])
    return HttpResponse(generate_latest(Metrics(names)), content_type=CONTENT_TYPE_LATEST)
