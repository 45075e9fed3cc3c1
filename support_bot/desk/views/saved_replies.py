"""The saved replies as the inbox's picker reads them."""

from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext_lazy as _

from orders.models import Order
from orders.money import format_money
from support_bot.desk.saved_replies import (
    fill,
    order_in_question,
    placeholder_values,
    recent_orders,
)
from support_bot.desk.views.access import viewable
from support_bot.models import Conversation, SavedReply


def filled_replies(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Filled in from the order that the query names, or else from the one in question."""
    conversation = viewable(request, Conversation, pk)
    user = cast(User, request.user)
    orders = recent_orders(conversation) if user.has_perm("orders.view_order") else []
    number = request.GET.get("order")
    if number:
        order = next((each for each in orders if each.number == number), None)
    else:
        order = order_in_question(conversation, orders)
    if number and not order:
        return JsonResponse({"detail": _("This customer has no order %(number)s.") % {"number": number}}, status=404)
    own = conversation.language
    saved = sorted(SavedReply.objects.all(), key=lambda reply: reply.language not in ("", own))
    languages = {reply.language for reply in saved}
    values = {language: placeholder_values(conversation, user, order, language or own) for language in languages}
    if not saved:
        remark = str(_("There are no saved replies yet."))
    elif order:
        remark = _("Filled in from order %(number)s.") % {"number": order.number}
    else:
        remark = str(_("No single order has been named, so order details are left for you to fill in."))
    replies = [{"title": reply.title, "text": fill(reply.text, values[reply.language])} for reply in saved]
    choices = [{"number": each.number, "label": describe(each)} for each in orders]
    return JsonResponse({"replies": replies, "remark": remark, "orders": choices, "order": order and order.number})


def describe(order: Order) -> str:
    return f"{order.number} · {order.get_status_display()} · {format_money(order.total, order.currency)}"
