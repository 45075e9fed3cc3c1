"""Transcripts as CSV."""

import csv
import io
import re
from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from support_bot.chat.attachments import text_with_file_names
from support_bot.models import Conversation, Turn

# What a spreadsheet would run as a formula, or turn into a number or a date.
NOT_PLAIN_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|\s*\d[\d\s.,:/eE+%-]*$")


def as_text(value: object) -> str:
    return f"'{value}" if NOT_PLAIN_TEXT.match(str(value)) else str(value)


def line(*cells: object) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(cells)
    return text.getvalue()


def transcripts_csv(conversations: QuerySet[Conversation]) -> Iterator[str]:
    # The byte-order mark is what makes Excel read UTF-8.
    yield "\ufeff" + line(*map(_, ("conversation", "customer", "time", "author", "text", "rating", "comment", "flag")))
    turns = Turn.objects.filter(conversation__in=conversations.values("pk")).select_related("conversation")
    for turn in turns.order_by("conversation", "seq").iterator(1000):
        text = text_with_file_names(turn) or (turn.card or {}).get("title", "")
        who = as_text(turn.conversation.customer_id or turn.conversation.shopper)
        when = f"{timezone.localtime(turn.created_at):%Y-%m-%d %H:%M:%S}"
        yield line(
            turn.conversation_id, who, when, turn.author, *map(as_text, (text, turn.rating, turn.comment, turn.flag))
        )
