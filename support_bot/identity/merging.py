"""Keeps a customer's conversations when a connected shop turns out to know them by another ID."""

from orders.models import Customer
from orders.store.from_shop.buyers import ON_MERGE
from support_bot.models import Conversation


def move_conversations(customer: Customer, buyer: Customer) -> None:
    locked = customer.conversations.order_by("pk").select_for_update(no_key=True)
    Conversation.objects.filter(pk__in=list(locked.values_list("pk", flat=True))).update(customer=buyer)


ON_MERGE.append(move_conversations)
