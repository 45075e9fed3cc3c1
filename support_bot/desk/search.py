"""Finding customers and conversations by what staff type."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from orders.common.text import number_key
from orders.models import Customer, Order
from support_bot.desk.spellings import Holds, bare
from support_bot.models import Conversation, Tag, Turn

MAX_WORDS = 10
MAX_LENGTH = 200


def find_customers(term: str) -> QuerySet[Customer]:
    term = term[:MAX_LENGTH]
    buyers = Order.objects.filter(number_key=number_key(term)).values("customer")
    return Customer.objects.filter(
        Q(pk=term) | Q(Holds(F("name"), term)) | Q(email__icontains=term) | Q(phone=term) | Q(pk__in=buyers)
    )


def find_conversations(conversations: QuerySet[Conversation], term: str) -> QuerySet[Conversation]:
    term = term[:MAX_LENGTH]
    said = Turn.objects.filter(*(Holds(F("text"), word) for word in term.split()[:MAX_WORDS]))
    tags = [tag for tag in Tag.objects.all() if bare(tag.name) == bare(term)]
    tagged = Conversation.objects.filter(tags__in=tags)
    # With `__in` and more matches than fit in memory, Postgres would read through them all for each conversation.
    return conversations.filter(
        Q(Exists(find_customers(term).filter(pk=OuterRef("customer"))))
        | Q(contact_email__icontains=term)
        | Q(address__icontains=term)
        | Q(Holds(F("title"), term))
        | Q(pk__in=tagged.values("pk"))
        | Q(Exists(said.filter(conversation=OuterRef("pk"))))
    )
