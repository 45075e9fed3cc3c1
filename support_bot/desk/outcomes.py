"""How conversations turned out and what they were about, judged from what is on record. No model is asked."""

from collections import Counter, defaultdict
from datetime import datetime
from uuid import UUID

from django.db.models import Q, TextChoices
from django.utils.translation import gettext_lazy as _

from orders.changes import CHANGES, label_of
from support_bot.chat.runs import unfinished_runs
from support_bot.models import ChannelMessage, Conversation, Proposal, Rating, ToolCall, Turn

Ids = set[UUID]


class ConversationOutcome(TextChoices):
    RESOLVED = "resolved", _("Resolved by the assistant")
    PERSON = "person", _("A person was asked for, or took part")
    RATED_DOWN = "rated_down", _("A reply was rated not helpful")
    FLAGGED = "flagged", _("A reply was flagged")
    UNANSWERED = "unanswered", _("A question went unanswered")
    UNFINISHED = "unfinished", _("A change was left unfinished")
    ONLY_TALK = "only_talk", _("Nothing was looked up or changed")


TOPIC_OF_TOOL = {"list_orders": "get_order", "read_order": "get_order"}
TOPIC_LABELS = {
    "get_order": _("Order details"),
    "track_shipment": _("Parcel tracking"),
    "search_help": _("Shop policies"),
    "search_products": _("Product questions"),
    "quote_shipping": _("Shipping costs"),
    "get_account": _("Account details"),
}
# These steer a conversation, and say nothing of its subject.
STEERING_TOOLS = ("hand_off", "ask_to_sign_in", "offer_choices", "try_help", "read_procedure")
SETTLED = (Proposal.Status.DONE, Proposal.Status.DECLINED, Proposal.Status.SUPERSEDED)
GONE_OUT = (ChannelMessage.Status.QUEUED, ChannelMessage.Status.SENT)
TAG = "#"


def topic_label(topic: str) -> str:
    return str(TOPIC_LABELS.get(topic) or label_of(topic))


def review(start: datetime, end: datetime) -> tuple[dict[str, int], dict[str, dict[str, int]]]:
    """Of the conversations begun between two times: how many had each outcome, and the counts for each topic."""
    begun = Conversation.objects.with_shoppers().filter(created_at__gte=start, created_at__lt=end, last_seq__gt=0)
    theirs = Q(conversation__in=begun)
    signs: defaultdict[ConversationOutcome, Ids] = defaultdict(set)
    topics: defaultdict[str, Ids] = defaultdict(set)

    def note(outcome: ConversationOutcome, pk: UUID, *, when: object = True) -> None:
        if when:
            signs[outcome].add(pk)

    conversations = list(begun.values_list("pk", "needed_person", "rating"))
    for pk, needed_person, rating in conversations:
        note(ConversationOutcome.PERSON, pk, when=needed_person)
        note(ConversationOutcome.RATED_DOWN, pk, when=rating == Rating.DOWN)
        note(ConversationOutcome.RESOLVED, pk, when=rating == Rating.UP)

    # From the turns and calls, since staff clear a conversation's flag and delete its unanswered questions.
    troubled = Turn.objects.filter(theirs, ~Q(flag="") | Q(withheld=True)).order_by()
    for pk, flag in troubled.values_list("conversation", "flag"):
        note(ConversationOutcome.FLAGGED if flag else ConversationOutcome.UNANSWERED, pk)
    calls = ToolCall.objects.filter(theirs, created_at__gte=start).exclude(version=None)
    calls = calls.exclude(tool__in=STEERING_TOOLS)
    for pk, tool, is_error, in_vain in calls.values_list(
        "conversation", "tool", "is_error", "found_nothing"
    ).distinct():
        topics[TOPIC_OF_TOOL.get(tool, tool)].add(pk)
        note(ConversationOutcome.UNANSWERED, pk, when=in_vain)
        note(ConversationOutcome.RESOLVED, pk, when=not is_error and tool not in CHANGES)
    for pk in unfinished_runs().filter(theirs).values_list("conversation", flat=True):
        note(ConversationOutcome.UNANSWERED, pk)
    outgoing = ChannelMessage.objects.filter(theirs).exclude(status=ChannelMessage.Status.RECEIVED).order_by("pk")
    for pk, latest_status in dict(outgoing.values_list("conversation", "status")).items():
        note(ConversationOutcome.UNANSWERED, pk, when=latest_status not in GONE_OUT)

    proposals = list(Proposal.objects.filter(theirs).values_list("conversation", "tool", "order_number", "status"))
    settled = {(pk, tool, number) for pk, tool, number, status in proposals if status in SETTLED}
    for pk, tool, number, status in proposals:
        topics[tool].add(pk)
        # A mailed "yes" withdraws a proposal, and the assistant then makes it again.
        was_made_again = status == Proposal.Status.WITHDRAWN and (pk, tool, number) in settled
        note(ConversationOutcome.UNFINISHED, pk, when=status not in SETTLED and not was_made_again)
        note(ConversationOutcome.RESOLVED, pk, when=status == Proposal.Status.DONE)
    for pk, name in begun.filter(tags__isnull=False).values_list("pk", "tags__name"):
        topics[TAG + name].add(pk)

    # Any sign of trouble outweighs a sign of success.
    troubles = [outcome for outcome in ConversationOutcome if outcome != ConversationOutcome.RESOLVED]
    in_order = [*troubles, ConversationOutcome.RESOLVED]
    outcomes = {row[0]: ConversationOutcome.ONLY_TALK.value for row in conversations}
    for outcome in reversed(in_order):
        outcomes |= dict.fromkeys(signs[outcome], outcome.value)
    resolved = {pk for pk, outcome in outcomes.items() if outcome == ConversationOutcome.RESOLVED}
    return dict(Counter(outcomes.values())), {
        topic: {"conversations": len(ids), "resolved": len(ids & resolved)} for topic, ids in topics.items()
    }
