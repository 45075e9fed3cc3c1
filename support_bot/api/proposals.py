from uuid import UUID

from drf_spectacular.utils import extend_schema
from pydantic import ValidationError
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from orders.common.errors import Refused
from orders.validation import explain
from support_bot.api import serializers as shapes
from support_bot.api.views import ChatView, validated
from support_bot.chat.code_tries import try_code_in
from support_bot.chat.conversations import get_conversation
from support_bot.chat.forms import change_named, form_for
from support_bot.chat.fresh_orders import refresh_before_change
from support_bot.chat.proposals import decide_proposal, get_proposal, propose_by_button
from support_bot.identity.authentication import customer_of


class ProposalsView(ChatView):
    @extend_schema(request=shapes.ProposalSerializer, responses={201: shapes.ActionSerializer})
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Propose a change, with no model. `input` is what the tool of that name takes."""
        conversation = get_conversation(caller=self.caller, pk=conversation_id)
        customer = customer_of(self.caller)  # Refuses a visitor.
        body = validated(shapes.ProposalSerializer, request.data)
        try:
            change = change_named(body["tool"]).model_validate(body["input"], by_name=True, strict=False)
        except ValidationError as error:
            raise Refused(explain(error, quote=False)) from None
        try_code_in(conversation, change)
        refresh_before_change(customer, change)
        proposal = propose_by_button(conversation=conversation, change=change)
        return Response(shapes.ActionSerializer(proposal).data, status=status.HTTP_201_CREATED)


class DecisionView(ChatView):
    confirm = False

    @extend_schema(request=None, responses=shapes.ActionSerializer)
    def post(self, request: Request, action_id: UUID) -> Response:
        """Confirm or decline a proposal. A repeat returns the stored outcome."""
        proposal = decide_proposal(get_proposal(caller=self.caller, pk=action_id), confirm=self.confirm)
        return Response(shapes.ActionSerializer(proposal).data)


class FormView(ChatView):
    @extend_schema(parameters=[shapes.FormQuerySerializer], responses=dict)
    def get(self, request: Request) -> Response:
        """The current value, or the choices, for each argument of a change."""
        self.ensure_caller_is_stored()
        query = validated(shapes.FormQuerySerializer, request.query_params)
        return Response(form_for(customer=customer_of(self.caller), **query))
