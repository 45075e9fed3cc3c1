"""What the demo's owner has taught, and a few questions that are still to be taught."""

from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from support_bot.models import Author, Conversation, Mode, TeachingVersion, Visitor
from support_bot.teaching.editing import publish
from support_bot.teaching.starters import starters

GUIDANCE = """Your name is Robin. Write as a friendly shopkeeper would: short sentences, and no exclamation marks.
Never speak ill of another shop or of a carrier.
Do not recommend a product that is out of stock."""
LEFT_TO_ADD = "bulk-order"
# Each with what staff answered.
QUESTIONS = [
    ("Do you offer gift wrapping?", "Yes. Write “gift” in the order's note, and we wrap it in plain paper for free."),
    ("Is gift wrapping available?", ""),
    ("可以到店自提吗？", ""),
]
ASKED_DAYS_AGO = 100  # Long enough to stay out of the dashboard's figures.


@transaction.atomic
def teach_demo() -> None:
    if TeachingVersion.objects.exists():
        return
    publish(lambda latest: replace(latest, guidance=GUIDANCE))
    publish(lambda latest: latest.with_procedures(starters("en").without_procedure(LEFT_TO_ADD).procedures))
    asked_at = timezone.now() - timedelta(ASKED_DAYS_AGO)
    for question, answer in QUESTIONS:
        language = "en" if question.isascii() else "zh-hans"
        conversation = Conversation(
            visitor=Visitor.objects.create(), title=question, language=language, mode=Mode.CLOSED, created_at=asked_at
        )
        conversation.add_turn(Author.CUSTOMER, question, created_at=asked_at)
        conversation.gaps.create(question=question, query=question, created_at=asked_at)
        if answer:
            conversation.add_turn(Author.STAFF, answer, created_at=asked_at + timedelta(minutes=5))
        Conversation.objects.filter(pk=conversation.pk).update(updated_at=asked_at)
