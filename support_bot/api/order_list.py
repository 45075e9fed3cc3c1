from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from orders.models import Order
from support_bot.api.views import ChatView, validated
from support_bot.chat.order_list import order_page
from support_bot.identity.authentication import customer_of


class OrderListQuerySerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=10_000, default=1)
    status = serializers.ListField(child=serializers.ChoiceField(Order.Status.values), default=list)
    query = serializers.CharField(max_length=200, default="")


class OrderListView(ChatView):
    @extend_schema(parameters=[OrderListQuerySerializer], responses=dict)
    def get(self, request: Request) -> Response:
        """Ten of the caller's orders as a card, with no model."""
        wanted = validated(OrderListQuerySerializer, request.query_params)
        return Response(order_page(customer=customer_of(self.caller), **wanted).card())
