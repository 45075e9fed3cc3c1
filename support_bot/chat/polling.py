"""What a poll reads. It is most of the traffic: one query, and never a write to the database."""

from datetime import datetime
from typing import Any, NamedTuple, NotRequired, TypedDict
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import NotFound
from support_bot.cards.parts import Card
from support_bot.chat.streaming import Streamed, is_first_sight, read_streamed
from support_bot.lib.broker import waiters
from support_bot.lib.markdown import render_unfinished
from support_bot.models import Author, Identity, Mode, Turn
from support_bot.models.attachments import AttachmentData

MAX_TURNS = 200
SCREENFUL = 50
MAX_SEQ = 2**31 - 1
WAITING_MS, STREAMING_MS, WITH_STAFF_MS, IDLE_MS = 100, 250, 1500, 3000
LONGER_FOR_EACH_HELD_POLL_MS = 150

# One statement sees one moment. With two, a reply could be stored in between, and the page be told that nothing is
# owed without having been given the answer. There is a row for each new turn, or one with no turn.
# A draft's turns are left out, and so is the run that writes it, with the words that it streams.
STATE_AND_TURNS = f"""
    SELECT c.last_seq, c.seen_seq, c.mode, c.assignee_id, c.drafting, r.id AS run_id, r.attempt, p.tool, p.status,
           t.staff_id, t.is_outcome,
           t.id, t.seq, t.author, t.text, t.html, t.card, t.action_id, t.client_id, t.rating, t.created_at,
           t.attachments
    FROM support_bot_conversation c
    LEFT JOIN support_bot_run r ON r.conversation_id = c.id AND r.finished_at IS NULL AND c.drafting <> 'writing'
    LEFT JOIN support_bot_turn t ON t.conversation_id = c.id AND t.seq <= %(last)s AND t.seq > COALESCE(
        %(after)s, CASE WHEN c.last_seq < %(last)s THEN c.last_seq ELSE %(last)s END - {SCREENFUL}
    ) AND NOT t.is_draft
    LEFT JOIN support_bot_proposal p ON p.id = t.action_id
    WHERE c.id = %(id)s AND c.{{owner_column}} = %(owner)s AND c.began_on_web
    ORDER BY t.seq
"""


class ProposalData(TypedDict):
    id: UUID
    tool: str
    status: str


class TurnData(TypedDict):
    seq: int
    author: str
    text: str
    at: datetime
    html: NotRequired[str]
    card: NotRequired[Card]
    action: NotRequired[ProposalData]
    attachments: NotRequired[list[AttachmentData]]
    rating: NotRequired[str]
    client_id: NotRequired[UUID]
    is_answer: NotRequired[bool]


class PollAnswer(TypedDict):
    turns: list[TurnData]
    cursor: int
    seen_seq: int
    busy: bool
    draft: str
    draft_html: str
    activity: str
    mode: str
    waiting: bool
    poll_after_ms: int


class State(NamedTuple):
    """A conversation as the database has it."""

    turns: list[TurnData]
    cursor: int
    has_more: bool
    mode: str
    has_assignee: bool
    run: tuple[int, int] | None  # The id and attempt of the run that owes an answer.
    seen_seq: int = 0
    has_draft: bool = False

    def streamed(self) -> Streamed:
        return read_streamed(*self.run) if self.run else Streamed()


def poll(*, caller: Identity, conversation_id: UUID, after: int | None, before: int | None = None) -> PollAnswer:
    """The turns that follow `after`. While an answer is owed, wait for its first words, its next slice or its end."""
    # The alarm is set before the read, or a reply stored between the two would wake nobody.
    with waiters().alarm_for(conversation_id) as alarm:
        state = read_state(caller, conversation_id, after, before)
        streamed = state.streamed()
        may_hold = bool(alarm and settings.SUPPORT_POLL_HOLD_SECONDS)
        if alarm and may_hold and after is not None and has_no_news(state) and not shows_first_words(state, streamed):
            release_connection()
            was_woken = alarm.wait(seconds_to_hold(streamed))
            streamed = state.streamed()
            if was_woken and not shows_first_words(state, streamed):
                state = read_state(caller, conversation_id, after, before)
                streamed = state.streamed()
    return {
        "turns": state.turns,
        "cursor": state.cursor,
        "seen_seq": state.seen_seq,
        "busy": bool(state.run),
        "draft": streamed.text,
        "draft_html": render_unfinished(streamed.text),
        "activity": streamed.activity,
        "mode": state.mode,
        "waiting": not state.has_assignee and (state.mode == Mode.STAFF or state.has_draft),
        "poll_after_ms": pause_ms(state, streamed, may_hold=may_hold),
    }


def has_no_news(state: State) -> bool:
    """An answer is still owed. The customer's own message is no news to them."""
    return bool(state.run) and not state.has_more and all(turn["author"] == Author.CUSTOMER for turn in state.turns)


def shows_first_words(state: State, streamed: Streamed) -> bool:
    return bool(state.run and streamed.text and is_first_sight(*state.run))


def seconds_to_hold(streamed: Streamed) -> float:
    """Under load, text that already shows moves on in longer slices, which costs fewer polls."""
    slice_ms = STREAMING_MS + LONGER_FOR_EACH_HELD_POLL_MS * (len(waiters().waiting) - 1)
    longest = settings.SUPPORT_POLL_HOLD_SECONDS
    return min(slice_ms / 1000, longest) if streamed.text else longest


def pause_ms(state: State, streamed: Streamed, *, may_hold: bool) -> int:
    if state.has_more or (state.run and may_hold):
        return 0
    if state.run:
        return STREAMING_MS if streamed.text else WAITING_MS
    return WITH_STAFF_MS if state.mode == Mode.STAFF or state.has_draft else IDLE_MS


def read_state(caller: Identity, conversation_id: UUID, after: int | None, before: int | None) -> State:
    """Without `after`, a screenful: the latest turns, or those just ahead of `before`."""
    last = min(after + MAX_TURNS, MAX_SEQ) if after is not None else MAX_SEQ if before is None else max(0, before - 1)
    params = {"id": conversation_id.hex, "owner": caller.id, "after": after, "last": last}
    # `raw` converts the turn's own columns, and sets the others as attributes.
    rows: list[Any] = list(Turn.objects.raw(STATE_AND_TURNS.format(owner_column=caller.column), params))
    if not rows:
        raise NotFound(_("There is no such conversation."))
    row = rows[0]
    return State(
        turns=[as_data(turn, turn.tool, turn.status) for turn in rows if turn.pk],
        cursor=min(row.last_seq, last),
        has_more=last < row.last_seq,
        mode=row.mode,
        has_assignee=row.assignee_id is not None,
        run=row.run_id and (row.run_id, row.attempt),
        seen_seq=row.seen_seq,
        has_draft=bool(row.drafting),
    )


def as_data(turn: Turn, tool: str, status: str) -> TurnData:
    data: TurnData = {"seq": turn.seq, "author": turn.author, "text": turn.text, "at": turn.created_at}
    if turn.html:
        data["html"] = turn.html
    if turn.card:
        data["card"] = turn.card
    if turn.action_id:
        data["action"] = {"id": turn.action_id, "tool": tool, "status": status}
    if turn.attachments:
        data["attachments"] = turn.attachments
    if turn.rating:
        data["rating"] = turn.rating
    if turn.client_id:
        data["client_id"] = turn.client_id
    if turn.author == Author.STAFF or turn.staff_id or turn.is_outcome:  # As `FROM_THE_SHOP` says in a query.
        data["is_answer"] = True
    return data
