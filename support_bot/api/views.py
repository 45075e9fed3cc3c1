from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError
from django.http import HttpRequest, JsonResponse
from django.utils.text import format_lazy
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import NotAuthenticated
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from orders.common.errors import NotFound
from orders.models import Customer
from orders.store.erased import still_erased
from support_bot import limits
from support_bot.api import serializers as shapes
from support_bot.api.openapi import SchemaWithErrors
from support_bot.api.plumbing import TextField
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH, send_message, start_conversation
from support_bot.chat.polling import poll
from support_bot.identity.authentication import CustomerSession, CustomerToken, NotSignedIn
from support_bot.identity.previews import is_preview
from support_bot.identity.shop_customers import ShopClaims, ensure_customer
from support_bot.lib.client_address import client_address
from support_bot.models import Conversation, Identity, Visitor


def validated(shape: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class ChatView(GenericAPIView):
    # The token comes first: only the first class decides between 401 and 403.
    authentication_classes = (CustomerToken, CustomerSession)
    http_method_names = ["get", "head", "post"]  # DRF's answer to OPTIONS needs a serializer_class.
    schema = SchemaWithErrors()
    is_limited_by_address = True

    @property
    def caller(self) -> Identity:
        return cast(Identity, self.request.user)

    def ensure_caller_is_stored(self) -> None:
        """A signed token is believed without a query, so a view that needs the caller's row asks for it."""
        if isinstance(self.request.auth, ShopClaims):
            # A tab that was left open must not bring an erased person back. Writing to us again does.
            if self.request.method == "POST" or not still_erased({self.caller.id: ""}):
                ensure_customer(self.caller.id, self.request.auth)
        elif self.is_pruned_visitor():
            raise NotSignedIn(_("The visitor no longer exists."))

    def is_pruned_visitor(self) -> bool:
        return self.caller.kind == "visitor" and not Visitor.objects.filter(pk=self.caller.id).exists()

    def check_throttles(self, request: Request) -> None:
        """Visitors are free to make, so all those at one address also share a rate."""
        if self.is_limited_by_address and request.method == "POST" and self.caller.kind == "visitor":
            limits.count("posts", client_address(request), limit=settings.SUPPORT_ADDRESS_POSTS_PER_MINUTE, seconds=60)

    def handle_exception(self, exc: Exception) -> Response:
        """A visitor is looked up only once something is missing, which spares every poll a query."""
        if isinstance(exc, Customer.DoesNotExist | Conversation.DoesNotExist):  # Erased since the request began.
            exc = NotFound(_("There is no such conversation."))
        if isinstance(exc, NotFound) and self.is_pruned_visitor():
            exc = NotSignedIn(_("The visitor no longer exists."))
        elif isinstance(exc, NotAuthenticated):
            exc = NotSignedIn(str(exc.detail))
        return super().handle_exception(exc)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": _("There is no such route, or the id in it is not a UUID.")}, status=404)


class TwentyToAPage(PageNumberPagination):
    page_size = 20


class ConversationsView(ChatView):
    pagination_class = TwentyToAPage

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.ensure_caller_is_stored()

    @extend_schema(responses=shapes.ConversationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's conversations, the most recently active first."""
        own = Conversation.objects.on_the_page_of(self.caller)
        page = self.paginate_queryset(own.noting_unread().order_by("-updated_at"))
        return self.get_paginated_response(shapes.ConversationSerializer(page, many=True).data)

    @extend_schema(request=None, responses={201: shapes.CreatedSerializer})
    def post(self, request: Request) -> Response:
        """Start a new conversation."""
        by_staff = is_preview(request.headers.get("Support-Preview", ""))
        try:
            conversation = start_conversation(caller=self.caller, language=get_language(), is_preview=by_staff)
        except IntegrityError:  # The caller was erased at this very moment.
            raise NotSignedIn(_("The customer no longer exists.")) from None
        return Response({"id": conversation.pk}, status=status.HTTP_201_CREATED)


class MessageSerializer(serializers.Serializer):
    text = TextField(
        default="",
        allow_blank=True,
        max_length=MAX_MESSAGE_LENGTH,
        error_messages={
            "null": gettext_lazy("The message has no text."),
            "invalid": gettext_lazy("The message must be text."),
            "max_length": format_lazy(
                gettext_lazy("A message can be at most {count} characters long."), count=MAX_MESSAGE_LENGTH
            ),
        },
    )
    client_id = serializers.UUIDField(
        help_text="Chosen by the client. A message sent again with the same id is stored once.",
        error_messages=dict.fromkeys(("required", "null", "invalid"), gettext_lazy("client_id must be a UUID.")),
    )
    attachments = serializers.ListField(
        child=serializers.UUIDField(), default=list, help_text="Ids of uploads. With any, the text may be left out."
    )

    def validate(self, attrs: dict[str, object]) -> dict[str, object]:
        if not (attrs["text"] or attrs["attachments"]):
            raise serializers.ValidationError({"text": _("The message has no text.")})
        return attrs


class MessagesView(ChatView):
    @extend_schema(request=MessageSerializer, responses={202: shapes.SeqSerializer})
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Store a message. Poll for the answer."""
        message = validated(MessageSerializer, request.data)
        turn = send_message(caller=self.caller, conversation_id=conversation_id, **message)
        return Response({"seq": turn.seq}, status=status.HTTP_202_ACCEPTED)


class TurnsView(ChatView):
    @extend_schema(parameters=[shapes.PollQuerySerializer], responses=shapes.PollSerializer)
    def get(self, request: Request, conversation_id: UUID) -> Response:
        """New turns, and the reply that is being written."""
        window = validated(shapes.PollQuerySerializer, request.query_params)
        return Response(
            poll(caller=self.caller, conversation_id=conversation_id, **window), headers={"Cache-Control": "no-store"}
        )
