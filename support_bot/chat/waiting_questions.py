"""Questions that were met with a sign-in card, and are owed an answer once their asker has signed in."""

from itertools import pairwise

from django.db.models import Max

from support_bot.chat.runs import ensure_run
from support_bot.models import Author, Conversation


def answer_waiting_questions(locked: Conversation, *, read_to: int) -> bool:
    """Start a run for them, if there are any. It also answers whatever was written after `read_to`."""
    cards = unanswered_cards(locked)
    if not cards:
        return False
    starts = sorted(set(locked.runs.values_list("first_seq", flat=True)))
    asked = sorted({max(start for start in starts if start < card) for card in cards})
    # A run can pass over one stretch of turns, so it is the longest in which no run showed a card.
    stretches = [
        (next((start for start in starts if start > question), end), end - 1)
        for question, end in pairwise([*asked, read_to + 1])
    ]
    settled_from, settled_to = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
    ensure_run(locked, first_seq=asked[0], settled_from=settled_from, settled_to=settled_to)
    return True


def unanswered_cards(conversation: Conversation) -> list[int]:
    """The `seq` of each sign-in card since staff last spoke, unless a later run has gone back to its question."""
    staff_seq = conversation.turns.filter(author=Author.STAFF).aggregate(seq=Max("seq", default=0))["seq"]
    return [
        card.seq
        for card in conversation.turns.filter(card__kind="sign_in", seq__gt=staff_seq)
        if not conversation.runs.filter(first_seq__lt=card.seq, created_at__gt=card.created_at).exists()
    ]
