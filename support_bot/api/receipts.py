from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from support_bot.api.views import ChatView, validated
from support_bot.cards.receipts import require_receipt
from support_bot.channels.receipt_page import FROM_THE_CHAT, receipt_path
from support_bot.chat.fresh_orders import get_fresh_order
from support_bot.identity.authentication import customer_of


class ReceiptQuerySerializer(serializers.Serializer):
    order_number = serializers.CharField(max_length=200)


class ReceiptLinkSerializer(serializers.Serializer):
    url = serializers.URLField()


class ReceiptLinkView(ChatView):
    @extend_schema(parameters=[ReceiptQuerySerializer], responses=ReceiptLinkSerializer)
    def get(self, request: Request) -> Response:
        """A link that opens the receipt of one of the caller's orders, for five minutes."""
        number = validated(ReceiptQuerySerializer, request.query_params)["order_number"]
        order, _warning = get_fresh_order(customer=customer_of(self.caller), number=number)
        require_receipt(order)
        return Response({"url": request.build_absolute_uri(receipt_path(order, lasts=FROM_THE_CHAT))})
