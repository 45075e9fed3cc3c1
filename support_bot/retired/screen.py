from django.http import HttpRequest

from orders.exporting import ORDER_PARTS
from orders.selectors import list_orders
from support_bot.chat.cards import Card, order_card
from support_bot.models import Conversation

ORDERS_SHOWN = 10


def orders_beside(request: HttpRequest, conversation: Conversation) -> list[tuple[int, Card]]:
    if not (conversation.customer and request.user.has_perm("orders.view_order")):
        return []
    orders = list_orders(customer=conversation.customer).prefetch_related(*ORDER_PARTS, "shipments__events")
    return [(order.pk, order_card(order)) for order in orders[:ORDERS_SHOWN]]
