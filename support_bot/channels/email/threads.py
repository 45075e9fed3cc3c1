"""Which conversation a mail goes on with.

Anyone can write any header, so only messages to and from the sender's own address are ever searched. And a
chat from the page has a reader of its own, who must be shown no mail that is not theirs.
"""

from dataclasses import replace
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.accounts import customers_at
from orders.common.text import fold
from support_bot.channels.base import Incoming
from support_bot.channels.contents import MAX_SUBJECT, headed
from support_bot.channels.email.subjects import LONGEST_PREFIX, split_label, without_prefixes
from support_bot.models import EMAIL, ChannelMessage, Conversation

# A subject such as "Question" comes again, about something else.
SUBJECT_HOLDS_FOR = timedelta(days=14)


def conversation_of(incoming: Incoming) -> Conversation | None:
    earlier = exchanged_with(incoming.sender)
    threads = earlier.filter(conversation__began_on_web=False)
    if incoming.for_staff and "via" in incoming.details:
        # It may be a colleague's, or a stranger's under a form's one subject. Only IDs place it, and never in a chat.
        found = by_our_ids(threads, incoming) or by_their_ids(threads, incoming)
        return found.conversation if found else None
    found = (
        by_our_ids(threads, incoming)
        or by_our_ids(in_the_senders_own_chats(earlier, incoming.sender), incoming)
        or by_their_ids(threads, incoming)
        or by_subject(threads, incoming.subject)
    )
    return found.conversation if found else None


def in_its_thread(incoming: Incoming) -> Incoming:
    return noting_a_new_subject(noting_an_auto_reply(noting_the_chat_it_answers(incoming)))


def noting_an_auto_reply(incoming: Incoming) -> Incoming:
    """In any language it puts its name before the subject that we sent, where a person's program puts "Re:"."""
    label, rest = split_label(incoming.subject)
    if incoming.for_staff or len(label.encode()) <= LONGEST_PREFIX:
        return incoming
    if not by_subject(exchanged_with(incoming.sender).filter(status=ChannelMessage.Status.SENT), rest):
        return incoming
    return replace(incoming, for_staff=_("The assistant has not answered, as this may be an automatic reply."))


def noting_a_new_subject(incoming: Incoming) -> Incoming:
    """A reply's subject is left out of its turn, as it repeats the first. One that was changed may be the request."""
    conversation = conversation_of(incoming)
    if not conversation:
        return incoming
    earlier = {"", *map(topic_of, conversation.channel_messages.values_list("subject", flat=True))}
    if topic_of(incoming.subject) in earlier:
        return incoming
    return replace(incoming, text=headed(incoming.subject[:MAX_SUBJECT], incoming.text))


def noting_the_chat_it_answers(incoming: Incoming) -> Incoming:
    """A reply that may not join its chat starts a conversation of its own, with the people whom it answers."""
    chats = exchanged_with(incoming.sender).filter(conversation__began_on_web=True)
    answered = by_our_ids(chats, incoming) or by_subject(chats, incoming.subject)
    if not answered or conversation_of(incoming):
        return incoming
    reason = _("This replies to what staff wrote in a chat. It is kept apart, as the chat may be someone else's.")
    return replace(incoming, for_staff=reason, details=incoming.details | {"chat": str(answered.conversation_id)})


def exchanged_with(address: str) -> QuerySet[ChannelMessage]:
    """Newest first."""
    messages = ChannelMessage.objects.filter(channel=EMAIL, address=address, conversation__isnull=False)
    return messages.select_related("conversation").order_by("-pk")


def in_the_senders_own_chats(earlier: QuerySet[ChannelMessage], sender: str) -> QuerySet[ChannelMessage]:
    """A visitor can leave any address, and of two accounts that share one, either may be a stranger's."""
    customers = customers_at(sender)
    return earlier.filter(conversation__customer=customers[0]) if len(customers) == 1 else earlier.none()


def by_our_ids(earlier: QuerySet[ChannelMessage], incoming: Incoming) -> ChannelMessage | None:
    """They cannot be guessed, so whoever names one has read our mail."""
    ids = [external_id_in(reference) for reference in incoming.details.get("references", [])]
    return earlier.filter(external_id__in=ids).exclude(status=ChannelMessage.Status.RECEIVED).first()


def by_their_ids(earlier: QuerySet[ChannelMessage], incoming: Incoming) -> ChannelMessage | None:
    """Some servers replace our Message-ID, so the customer's own earlier ones count too."""
    return earlier.filter(external_id__in=incoming.details.get("references", [])).first()


def by_subject(earlier: QuerySet[ChannelMessage], subject: str) -> ChannelMessage | None:
    wanted = topic_of(subject)
    if not wanted:
        return None
    recent = earlier.filter(conversation__updated_at__gt=timezone.now() - SUBJECT_HOLDS_FOR).exclude(subject="")
    return next((message for message in recent[:100] if topic_of(message.subject) == wanted), None)


def external_id_in(message_id: str) -> str:
    """Our Message-ID is the message's external ID, at whatever the shop's domain was then."""
    return message_id.strip("<>").partition("@")[0]


def topic_of(subject: str) -> str:
    """Only its start, since a long subject is stored cut short."""
    return fold(without_prefixes(subject))[:200]
