"""Whose an address is. The shop's data changes, so this is asked for every message, in and out."""

from django.db import transaction

from orders.changes.base import lock_customer
from orders.models import Customer
from support_bot.channels.base import Channel
from support_bot.models import Conversation


def customers_at(channel: Channel, address: str) -> list[Customer]:
    return channel.customers_at(address)


def only_customer_at(channel: Channel, address: str) -> Customer | None:
    customers = customers_at(channel, address)
    return customers[0] if len(customers) == 1 else None


def may_hear_of(conversation: Conversation, channel: Channel, address: str) -> bool:
    """An account's conversation goes on only while the address is still that account's."""
    return not conversation.customer or conversation.customer in customers_at(channel, address)


def recognise_visitor(conversation: Conversation, channel: Channel, address: str) -> None:
    """The shop may have come to know the address. A chat from the page stays a visitor's: anyone may have begun it."""
    if conversation.visitor_id and not conversation.began_on_web and (customer := only_customer_at(channel, address)):
        with transaction.atomic():
            lock_customer(customer.pk)
            Conversation.objects.filter(pk=conversation.pk, customer=None).update(visitor=None, customer=customer)
        conversation.refresh_from_db()
