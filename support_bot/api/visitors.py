"""Becoming a visitor, and going from there to being a customer."""

from typing import get_args
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orders.accounts import AccountKind, MustChoose
from orders.common.errors import Refused
from support_bot import limits
from support_bot.api.openapi import SchemaWithErrors
from support_bot.api.plumbing import TextField
from support_bot.api.views import ChatView, validated
from support_bot.chat.conversations import get_conversation
from support_bot.identity import tokens, visitors
from support_bot.identity.authentication import customer_of
from support_bot.lib.client_address import client_address
from support_bot.models import Conversation, VerifiedSession

FAULTS = ("required", "null", "blank", "invalid", "max_length")


class EmailSerializer(serializers.Serializer):
    email = serializers.EmailField(
        max_length=200, error_messages=dict.fromkeys(FAULTS, gettext_lazy("That is not an e-mail address."))
    )


class CodeSerializer(serializers.Serializer):
    code = TextField(
        max_length=100, error_messages=dict.fromkeys(FAULTS, gettext_lazy("Type the code from the e-mail."))
    )
    account = serializers.ChoiceField(get_args(AccountKind), required=False, help_text="The `kind` that was chosen.")
    written_here = serializers.BooleanField(default=True, help_text="Whether whoever signs in wrote this conversation.")


class TokenSerializer(serializers.Serializer):
    token = TextField(max_length=500)


class VerifiedSerializer(TokenSerializer):
    expires_in = serializers.IntegerField(help_text="In seconds.")
    customer_id = serializers.CharField()
    moved = serializers.BooleanField(help_text="Whether the conversation is now the customer's.")


class ClaimSerializer(TokenSerializer):
    written_here = serializers.ListField(
        child=serializers.UUIDField(),
        default=list,
        help_text="The conversations that whoever signed in is known to have written. Left out: none.",
    )


class ClaimedSerializer(serializers.Serializer):
    remaining = serializers.ListField(child=serializers.UUIDField(), help_text="Those that stay the visitor's.")


class ContactSerializer(serializers.Serializer):
    email = serializers.CharField(help_text="Empty if none was left.")


class AccountSerializer(serializers.Serializer):
    kind = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class AccountsSerializer(serializers.Serializer):
    accounts = AccountSerializer(many=True)


class MeSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["visitor", "customer"])
    name = serializers.CharField()


class VisitorsView(APIView):
    permission_classes = ()
    http_method_names = ["post"]
    schema = SchemaWithErrors()

    @extend_schema(request=None, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Become a visitor, who owns conversations and no orders."""
        if not settings.SUPPORT_VISITORS:
            raise PermissionDenied(_("Please sign in to chat with us."))
        limit = settings.SUPPORT_ADDRESS_VISITORS_PER_HOUR
        limits.count("visitors", client_address(request), limit=limit, seconds=3600)
        return Response({"token": tokens.new_visitor_token()}, status=status.HTTP_201_CREATED)


class MeView(ChatView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """Who the caller is."""
        self.ensure_caller_is_stored()
        name = customer_of(self.caller).name if self.caller.kind == "customer" else ""
        return Response({"kind": self.caller.kind, "name": name}, headers={"Cache-Control": "no-store"})


class SignOutView(ChatView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """End the verified token that makes this request."""
        if not isinstance(request.auth, VerifiedSession):
            raise Refused(_("Only a sign-in by a code in the chat can be ended here."))
        request.auth.delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class ClaimView(ChatView):
    @extend_schema(request=ClaimSerializer, responses=ClaimedSerializer)
    def post(self, request: Request) -> Response:
        """As a customer, take over your own among the conversations of this token's visitor. It is safe to repeat."""
        self.ensure_caller_is_stored()
        customer = customer_of(self.caller)
        claim = validated(ClaimSerializer, request.data)
        visitor = tokens.visitor_in(claim["token"])
        if not (visitor and settings.SUPPORT_VISITORS):
            raise Refused(_("This is not a visitor's token."))
        remaining = visitors.claim_conversations(visitor=visitor, customer=customer, written_here=claim["written_here"])
        return Response({"remaining": remaining})


class VisitorsConversationView(ChatView):
    is_limited_by_address = False  # These have tighter limits of their own.

    def conversation(self, pk: UUID) -> Conversation:
        conversation = get_conversation(caller=self.caller, pk=pk)
        if self.caller.kind != "visitor":
            raise Refused(_("You are already signed in."))
        return conversation


class VerificationsView(VisitorsConversationView):
    @extend_schema(request=EmailSerializer, responses={202: dict})
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Send a code, if the address is a customer's. The answer does not say whether it is."""
        conversation, email = self.conversation(conversation_id), validated(EmailSerializer, request.data)["email"]
        visitors.ask_for_code(conversation, email=email, client_address=client_address(request))
        return Response({}, status=status.HTTP_202_ACCEPTED)


class ConfirmView(VisitorsConversationView):
    @extend_schema(
        request=CodeSerializer,
        responses=PolymorphicProxySerializer("Confirmed", [VerifiedSerializer, AccountsSerializer], None),
    )
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Get a token for the customer who was sent this code. The conversation goes to them, if it is theirs.

        If the address has two accounts, the answer lists them. Send the code again with one as `account`.
        """
        conversation = self.conversation(conversation_id)
        try:
            verified = visitors.confirm_code(conversation, **validated(CodeSerializer, request.data))
        except MustChoose as choice:
            return Response({"accounts": choice.accounts})
        return Response(verified._asdict() | {"expires_in": tokens.VERIFIED_SECONDS})


class ContactView(VisitorsConversationView):
    @extend_schema(responses=ContactSerializer)
    def get(self, request: Request, conversation_id: UUID) -> Response:
        """The address that was left for staff's answer."""
        conversation = get_conversation(caller=self.caller, pk=conversation_id)
        return Response({"email": conversation.contact_email}, headers={"Cache-Control": "no-store"})

    @extend_schema(request=EmailSerializer, responses=dict)
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Leave an address for staff's answer, or correct it. It proves nothing and opens nothing."""
        conversation, email = self.conversation(conversation_id), validated(EmailSerializer, request.data)["email"]
        visitors.leave_address(conversation, email=email, client_address=client_address(request))
        return Response({})
