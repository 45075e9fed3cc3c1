"""Downloading badly rated conversations as evaluation cases."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from orders.common.errors import Refused
from support_bot.evaluation.from_conversation import MAX_CASES, cases_as_toml
from support_bot.models import Conversation


def download(request: HttpRequest, conversations: list[Conversation]) -> HttpResponse:
    try:
        if len(conversations) > MAX_CASES:
            raise Refused(gettext("Choose at most %(count)d conversations.") % {"count": MAX_CASES})
        cases = cases_as_toml(conversations)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:support_bot_conversation_changelist")
    headers = {"Content-Disposition": f'attachment; filename="rated-{conversations[0].pk.hex[:12]}.toml"'}
    return HttpResponse(cases, content_type="application/toml; charset=utf-8", headers=headers)


def download_one(request: HttpRequest, pk: UUID) -> HttpResponse:
    return download(request, [get_object_or_404(Conversation.objects.with_shoppers(), pk=pk)])
