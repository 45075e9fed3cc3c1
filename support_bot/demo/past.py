"""A few days of visitors' conversations, old enough for the dashboard to say how they turned out."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from support_bot.models import Author, Conversation, Handoff, Mode, Rating, ToolCall, Visitor

YOUNGEST_DAYS = 4


@dataclass(frozen=True)
class PastChat:
    question: str
    answer: str
    tool: str = "search_help"
    rating: str = ""
    handoff: str = ""  # Its reason. The answer is then by staff.


CHATS = [
    PastChat("How do I send something back?", "Sign in and tell me which order it is.", rating=Rating.UP),
    PastChat("可以开发票吗？", "可以，帮助中心的“发票”一文有申请方法。", rating=Rating.UP),
    PastChat("How does the warranty work?", "The help centre's page on the warranty says what it covers."),
    PastChat("寄到杭州运费多少？", "运费按重量计算，请告诉我您想买哪件商品。", tool="quote_shipping"),
    PastChat("When do you ship?", "The help centre's page on delivery has the times.", rating=Rating.DOWN),
    PastChat(
        "I need 200 mugs for an office.", "We will e-mail you a quote today.", "", handoff=Handoff.Reason.ASSISTANT
    ),
    PastChat("想和你们谈合作。", "好的，请留下您的联系方式。", "", handoff=Handoff.Reason.ASKED),
]


@transaction.atomic
def seed_past_chats() -> None:
    """Only where no tool has been used yet, so they come once and never among someone's own."""
    if ToolCall.objects.exists():
        return
    for place, chat in enumerate(CHATS):
        asked_at = timezone.now() - timedelta(YOUNGEST_DAYS + place % 2, minutes=place)
        answered_at = asked_at + timedelta(minutes=3 if chat.handoff else 0)
        conversation = Conversation(
            visitor=Visitor.objects.create(),
            title=chat.question,
            language="en" if chat.question.isascii() else "zh-hans",
            mode=Mode.CLOSED,
            rating=chat.rating,
            needed_person=bool(chat.handoff),
            created_at=asked_at,
        )
        question = conversation.add_turn(Author.CUSTOMER, chat.question, created_at=asked_at)
        author, rated_at = Author.STAFF if chat.handoff else Author.ASSISTANT, answered_at if chat.rating else None
        conversation.add_turn(author, chat.answer, created_at=answered_at, rating=chat.rating, rated_at=rated_at)
        if chat.handoff:
            times = {"asked_at": asked_at, "answered_at": answered_at, "ended_at": answered_at}
            conversation.handoffs.create(reason=chat.handoff, was_closed=True, **times)
        else:
            call = {"tool": chat.tool, "version": 1, "input": "{}", "result": "{}", "is_error": False}
            ToolCall.objects.create(
                conversation=conversation, seq=question.seq, created_at=asked_at, duration_ms=20, **call
            )
        Conversation.objects.filter(pk=conversation.pk).update(updated_at=answered_at)
