"""What a poll reads. It is most of the traffic: one query when nothing is new, and never a write."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import prefetch_related_objects

from orders.database import release_connection, select
from support_bot.chat.conversations import Caller, no_such_conversation
from support_bot.lib.wakeups import sleepers
from support_bot.models import Mode, Turn

MAX_TURNS = 200
SCREENFUL = 50
WAITING_MS, STREAMING_MS, WITH_STAFF_MS, IDLE_MS = 100, 250, 1500, 3000
SLOWEST_STREAMING_MS = 2000

# Written out, because building it with the ORM takes longer than running it.
STATE = """
    SELECT c.customer_id, c.owner_id, c.last_seq, c.mode, c.assignee_id, r.id, r.draft, r.activity
    FROM support_bot_conversation c
    LEFT JOIN support_bot_run r ON r.conversation_id = c.id AND r.finished_at IS NULL
    WHERE c.id = %s
"""


def poll(*, caller: Caller, conversation_id: UUID, after: int | None, before: int | None = None) -> dict[str, Any]:
    """The turns that follow `after`. While an answer is owed and nothing shows yet, wait a moment for it."""
    # The alarm is set before the read, or words written between the two would wake nobody.
    with sleepers().alarm_for(conversation_id) as alarm:
        state = read(caller, conversation_id, after, before)
        if alarm and state["busy"] and not state["draft"] and not state["turns"] and before is None:
            release_connection()
            alarm.wait(settings.SUPPORT_POLL_HOLD_SECONDS)
            state = read(caller, conversation_id, after, before)
    state["poll_after_ms"] = 0 if state.pop("has_more") else pace(state, may_wait=bool(alarm))
    return state


def read(caller: Caller, conversation_id: UUID, after: int | None, before: int | None) -> dict[str, Any]:
    """Without `after`, a screenful: the latest turns, or those just ahead of `before`."""
    # State first, then the turns up to its `last_seq`. The other way round, a reply could slip between the two
    # reads, and the page would be told that nothing is owed without having been given the answer.
    with connection.cursor() as rows:
        rows.execute(STATE, [conversation_id.hex])
        row = rows.fetchone()
    if row is None or not caller.owns(*row[:2]):
        raise no_such_conversation()
    last_seq, mode, assignee, run_id, draft, activity = row[2:]
    if after is None:
        cursor = last_seq if before is None else max(0, min(last_seq, before - 1))
        after = max(0, cursor - SCREENFUL)
    else:
        cursor = min(last_seq, after + MAX_TURNS)
    return {
        "turns": turns_between(conversation_id, after, cursor) if cursor > after else [],
        "cursor": cursor,
        "busy": run_id is not None,
        "draft": draft or "",
        "activity": activity or "",
        "mode": mode,
        "waiting": mode == Mode.STAFF and assignee is None,
        "has_more": cursor < last_seq,
    }


def pace(state: dict[str, Any], *, may_wait: bool) -> int:
    if state["draft"]:
        # Under load, replies that are already showing give way to those whose customers still see nothing.
        return min(STREAMING_MS + 150 * len(sleepers().waiting), SLOWEST_STREAMING_MS)
    if state["busy"]:
        return 0 if may_wait and settings.SUPPORT_POLL_HOLD_SECONDS else WAITING_MS
    return WITH_STAFF_MS if state["mode"] == Mode.STAFF else IDLE_MS


def turns_between(conversation_id: UUID, after: int, last: int) -> list[dict[str, Any]]:
    turns = select(Turn, "conversation_id = %s AND seq > %s AND seq <= %s ORDER BY seq", conversation_id, after, last)
    prefetch_related_objects([turn for turn in turns if turn.action_id], "action")
    return [turn_data(turn) for turn in turns]


def turn_data(turn: Turn) -> dict[str, Any]:
    action = turn.action and {"id": turn.action.pk, "tool": turn.action.tool, "status": turn.action.status}
    extras = {
        "action": action,
        "rating": turn.rating,
        "html": turn.html,
        "card": turn.card,
        "client_id": turn.client_id,
    }
    return {"seq": turn.seq, "author": turn.author, "text": turn.text, "at": turn.created_at} | {
        name: value for name, value in extras.items() if value
    }
