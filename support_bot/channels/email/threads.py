"""Which conversation a mail goes on with.

Anyone can write any header, so only messages to and from the sender's own address are ever searched.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from orders.text import fold
from support_bot.channels.base import Incoming
from support_bot.channels.email.subjects import without_prefixes
from support_bot.desk.notifications import EMAIL
from support_bot.models import ChannelMessage, Conversation

# A subject such as "Question" comes again, about something else.
SUBJECT_HOLDS_FOR = timedelta(days=14)


def conversation_of(incoming: Incoming) -> Conversation | None:
    earlier = exchanged_with(incoming.sender)
    found = by_ids(earlier, list(incoming.details.get("references", []))) or by_subject(earlier, incoming.subject)
    return found.conversation if found else None


def exchanged_with(address: str) -> QuerySet[ChannelMessage]:
    """Newest first. A visitor who has corrected the address that they left has shut the first one out."""
    still_theirs = Q(conversation__contact_email="") | Q(conversation__contact_email__iexact=address)
    messages = ChannelMessage.objects.filter(still_theirs, channel=EMAIL, address=address)
    return messages.select_related("conversation").order_by("-pk")


def by_ids(earlier: QuerySet[ChannelMessage], references: list[str]) -> ChannelMessage | None:
    """Some servers replace our Message-ID, so the customer's own earlier ones count too."""
    ours = earlier.filter(external_id__in=[external_id_in(reference) for reference in references])
    return ours.first() or earlier.filter(external_id__in=references).first()


def by_subject(earlier: QuerySet[ChannelMessage], subject: str) -> ChannelMessage | None:
    if not (wanted := topic_of(subject)):
        return None
    recent = earlier.filter(conversation__updated_at__gt=timezone.now() - SUBJECT_HOLDS_FOR).exclude(subject="")
    return next((message for message in recent[:100] if topic_of(message.subject) == wanted), None)


def external_id_in(message_id: str) -> str:
    """Our Message-ID is the message's external ID, at whatever the shop's domain was then."""
    return message_id.strip("<>").partition("@")[0]


def topic_of(subject: str) -> str:
    """Only its start, since a long subject is stored cut short."""
    return fold(without_prefixes(subject))[:200]
