"""A conversation as staff read it: turns, tool calls and notes, in the order in which they happened."""

from support_bot.models import Conversation, Note, ToolCall, Turn

TURNS_ON_A_PAGE = 200


def transcript(conversation: Conversation, *, before: int | None = None) -> dict[str, object]:
    last = min(conversation.last_seq, before - 1) if before else conversation.last_seq
    start = max(0, last - TURNS_ON_A_PAGE)
    turns = list(conversation.turns.filter(seq__gt=start, seq__lte=last).select_related("staff"))
    notes = conversation.notes.select_related("author")
    if start:
        notes = notes.filter(created_at__gte=turns[0].created_at)
    if turns and last < conversation.last_seq:
        notes = notes.filter(created_at__lte=conversation.turns.get(seq=last + 1).created_at)
    calls = ToolCall.objects.filter(conversation=conversation, seq__gt=start, seq__lte=last).order_by("id")
    entries: list[tuple[str, Note | ToolCall | Turn]] = [("call", call) for call in calls]
    entries += [("turn", turn) for turn in turns] + [("note", note) for note in notes]
    return {"entries": sorted(entries, key=lambda entry: entry[1].created_at), "earlier": start + 1 if start else None}
