"""Supervisors ask about the shop: the customers' page, API and loop, with another identity and so other tools."""

from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from orders.common.errors import Refused
from support_bot.api import views as api
from support_bot.api.serializers import ProposalSerializer
from support_bot.assistant.audit import audit_tool_calls
from support_bot.chat.conversations import get_conversation
from support_bot.llm.protocol import Call
from support_bot.models import Author, Identity
from support_bot.tools.toolbox import Toolbox, may_ask_about_shop
from support_bot.web.pages import chat_context


class SupervisorSession(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Identity, None] | None:
        signed_in = super().authenticate(request)
        if not signed_in:
            return None
        if not may_ask_about_shop(signed_in[0]):
            raise PermissionDenied
        return Identity.staff(signed_in[0].pk), None


class ReportsView(api.ChatView):
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Run a report from a button, with no model."""
        conversation = get_conversation(caller=self.caller, pk=conversation_id)
        body = api.validated(ProposalSerializer, request.data)
        (outcome,) = Toolbox(conversation).run([Call("button", body["tool"], body["input"])], earlier={})
        audit_tool_calls([outcome], conversation=conversation, seq=conversation.last_seq)
        if outcome.is_error:
            raise Refused(outcome.result.data)
        with transaction.atomic():
            locked = conversation.lock()
            for card in outcome.result.cards:
                locked.title = locked.title or card["title"][:80]
                locked.add_turn(Author.SYSTEM, card=card)
        return Response({})


def ask_page(request: HttpRequest) -> HttpResponse:
    context = chat_context()
    questions = [_("Who were the top three customers by orders last month?"), _("Which parcels are late?")]
    return render(request, "desk/ask.html", context | {"suggestions": [] if context["basic_mode"] else questions})


api_urls = [
    path(f"conversations{route}", view.as_view(authentication_classes=[SupervisorSession], schema=None))
    for route, view in [
        ("", api.ConversationsView),
        ("/<uuid:conversation_id>/messages", api.MessagesView),
        ("/<uuid:conversation_id>/turns", api.TurnsView),
        ("/<uuid:conversation_id>/reports", ReportsView),
    ]
]
