"""Finding customers and conversations by what staff type."""

from django.db.models import Q, QuerySet

from orders.common.text import number_key
from orders.models import Customer, Order
from support_bot.models import Conversation, Turn

MAX_WORDS = 10


def find_customers(term: str) -> QuerySet[Customer]:
    buyers = Order.objects.filter(number_key=number_key(term)).values("customer")
    return Customer.objects.filter(
        Q(pk=term) | Q(name__icontains=term) | Q(email__icontains=term) | Q(phone=term) | Q(pk__in=buyers)
    )


def find_conversations(conversations: QuerySet[Conversation], term: str) -> QuerySet[Conversation]:
    said = Turn.objects.filter(*(Q(text__icontains=word) for word in term.split()[:MAX_WORDS]))
    tagged = Conversation.objects.filter(tags__name__iexact=term)
    return conversations.filter(
        Q(customer__in=find_customers(term))
        | Q(contact_email__icontains=term)
        | Q(address__icontains=term)
        | Q(title__icontains=term)
        | Q(pk__in=tagged.values("pk"))
        | Q(pk__in=said.values("conversation"))
    )
