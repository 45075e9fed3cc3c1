"""Whether a customer wrote again soon after a conversation, which shows that it had not settled the matter."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from uuid import UUID

from django.db.models import DateTimeField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from support_bot.models import Author, Conversation, Turn

WITHIN = timedelta(days=3)
# Every channel can go on in the old conversation. After such a silence, that is coming back too.
SILENCE = timedelta(hours=1)


def last_heard() -> Coalesce:
    """When a conversation's three days begin. One in which only buttons were pressed has no message."""
    messages = Turn.objects.filter(conversation=OuterRef("pk"), author=Author.CUSTOMER).order_by("-seq")
    return Coalesce(Subquery(messages.values("created_at")[:1]), "created_at")


def came_back(begun: QuerySet[Conversation], *, since: datetime) -> set[UUID]:
    """None of them began before `since`."""
    heard = begun.annotate(heard_at=last_heard())
    return in_another_conversation(heard) | under_their_address(heard, since) | after_a_silence(begun)


def in_another_conversation(heard: QuerySet[Conversation]) -> set[UUID]:
    until = ExpressionWrapper(OuterRef("heard_at") + WITHIN, DateTimeField())
    later = Turn.objects.filter(author=Author.CUSTOMER, created_at__gt=OuterRef("heard_at"), created_at__lte=until)
    as_customer = Exists(later.filter(conversation__customer=OuterRef("customer")))
    as_visitor = Exists(later.filter(conversation__visitor=OuterRef("visitor")))
    return set(heard.filter(as_customer | as_visitor).values_list("pk", flat=True))


def under_their_address(heard: QuerySet[Conversation], since: datetime) -> set[UUID]:
    """As a visitor who leaves the address in the chat, or who writes from one that two accounts share."""
    visitors = Conversation.objects.filter(~Q(contact_email="", address=""), customer=None, updated_at__gte=since)
    messages = Turn.objects.filter(author=Author.CUSTOMER, conversation__in=visitors).order_by()
    times = defaultdict(list)
    for left, written_from, at in messages.values_list(
        "conversation__contact_email", "conversation__address", "created_at"
    ):
        times[(left or written_from).lower()].append(at)
    if not times:
        return set()
    rows = heard.values_list("pk", F("heard_at"), "customer__email", "address")
    return {
        pk
        for pk, heard_at, email, address in rows
        if any(heard_at < at <= heard_at + WITHIN for at in times.get((email or address).lower(), ()))
    }


def after_a_silence(begun: QuerySet[Conversation]) -> set[UUID]:
    long = begun.filter(updated_at__gt=F("created_at") + SILENCE)
    said = Turn.objects.filter(conversation__in=long, author__in=[Author.CUSTOMER, Author.ASSISTANT])
    rows = said.order_by("conversation_id", "seq").values_list("conversation", "author", "created_at", named=True)
    return {
        pk
        for pk, turns in groupby(rows, lambda turn: turn.conversation)
        for before, turn in pairwise(turns)
        if turn.author == Author.CUSTOMER and SILENCE < turn.created_at - before.created_at <= WITHIN
    }
