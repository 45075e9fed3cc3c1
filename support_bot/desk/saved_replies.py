"""Filling a saved reply's placeholders. It is plain substitution: a reply is never run as a template."""

import re
from collections.abc import Mapping, Sequence

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import translation
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.models import Order
from orders.money import format_money
from orders.selectors import list_orders
from support_bot.chat.handoff import staff_name
from support_bot.models import Author, Conversation

PLACEHOLDERS = [
    *("{customer_name}", "{agent_name}", "{shop_name}"),
    *("{order_number}", "{order_status}", "{order_total}", "{tracking_number}"),
]
IN_BRACES = re.compile(r"\{[^{}\n]*\}")
RECENT_TURNS = RECENT_ORDERS = 100


def unknown_placeholders(text: str) -> list[str]:
    return [found for found in dict.fromkeys(IN_BRACES.findall(text)) if found not in PLACEHOLDERS]


def require_filled(text: str) -> None:
    left = [placeholder for placeholder in PLACEHOLDERS if placeholder in text]
    if left:
        raise Refused(_("Not sent. Fill in or remove %(placeholders)s first.") % {"placeholders": ", ".join(left)})


def fill(text: str, values: Mapping[str, str]) -> str:
    """A placeholder with no value stays as it is, for the agent to see."""
    return IN_BRACES.sub(lambda match: values.get(match[0]) or match[0], text)


def recent_orders(conversation: Conversation) -> list[Order]:
    return list(list_orders(customer=conversation.customer)[:RECENT_ORDERS]) if conversation.customer else []


def order_in_question(conversation: Conversation, orders: Sequence[Order]) -> Order | None:
    """The last order that was named alone, or else the customer's only one. A guess could send the wrong details."""
    turns = conversation.turns.order_by("-seq").values_list("author", "text", "card", "action__order_number")
    for author, text, card, proposed in turns[:RECENT_TURNS]:
        written = text if author in (Author.CUSTOMER, Author.STAFF) else ""
        shown = (proposed, (card or {}).get("order_number"))
        named = [order for order in orders if order.number in shown or mentions(written, order.number)]
        if named:
            return named[0] if len(named) == 1 else None
    return orders[0] if len(orders) == 1 else None


def mentions(text: str, number: str) -> bool:
    return bool(text and re.search(rf"(?<!\w){re.escape(number.lstrip('#'))}(?!\w)", text, re.ASCII | re.IGNORECASE))


def placeholder_values(conversation: Conversation, agent: User, order: Order | None, language: str) -> dict[str, str]:
    values = {
        "{customer_name}": conversation.customer.name if conversation.customer else "",
        "{agent_name}": staff_name(agent).partition("@")[0],  # Not the address with which they sign in.
        "{shop_name}": str(settings.SUPPORT_SHOP_NAME),
    }
    if not order:
        return values
    with translation.override(language):
        return values | {
            "{order_number}": order.number,
            "{order_status}": str(order.get_status_display()),
            "{order_total}": format_money(order.total, order.currency),
            "{tracking_number}": ", ".join(filter(None, order.shipments.values_list("tracking_number", flat=True))),
        }
