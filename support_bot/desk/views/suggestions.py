"""The routes behind "Suggest a reply"."""

from typing import cast
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from orders.common.errors import Refused, TooFast
from support_bot.assistant.suggestions import read_suggestion, request_suggestion
from support_bot.llm import has_model
from support_bot.models import Conversation


@require_GET
def button(request: HttpRequest) -> HttpResponse:
    return render(request, "desk/suggest.html") if has_model() else HttpResponse(status=204)


@require_POST
def start(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = get_object_or_404(Conversation.objects.with_shoppers(), pk=pk)
    try:
        key = request_suggestion(conversation, staff_id=cast(int, request.user.pk))
    except TooFast as refusal:
        return JsonResponse({"detail": str(refusal)}, status=429, headers={"Retry-After": str(refusal.seconds)})
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)
    return JsonResponse({"url": reverse("suggestion", args=[key])}, status=202)


@require_GET
def result(request: HttpRequest, key: UUID) -> HttpResponse:
    try:
        return JsonResponse({"text": read_suggestion(key, staff_id=cast(int, request.user.pk))})
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)
