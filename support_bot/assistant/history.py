"""The log that the model reads. Messages are only ever appended."""

import hashlib
import json
from dataclasses import dataclass, field
from itertools import takewhile

from django.db.models import Subquery

from support_bot.llm.protocol import (
    Block,
    Call,
    Mark,
    Message,
    Model,
    ToolDefinition,
    ToolResultBlock,
    earlier_results,
    notice_block,
    tokens_in,
)
from support_bot.models import ModelMessage, Run

# However short they are, each is a row to load.
MAX_MESSAGES = 100


@dataclass
class History:
    number: int
    fingerprint: str
    messages: list[Message] = field(default_factory=list)
    read_seq: int = 0
    saved: int = 0
    # What was looked up for the latest message's briefing, by the signature of a call that would repeat it.
    looked_up: dict[str, ToolResultBlock] = field(default_factory=dict)

    def add(self, role: str, blocks: list[Block], *marks: Mark) -> None:
        if blocks:
            self.messages.append(Message(role, blocks, set(marks)))
            self.looked_up = {}

    def known_results(self) -> dict[str, ToolResultBlock]:
        return self.looked_up | earlier_results(self.messages)

    def to_send(self) -> list[Message]:
        if self.messages[-1].role != "user":
            self.add("user", [notice_block("Go on with your answer.")])
        return self.messages

    def open_calls(self) -> list[Call]:
        """Calls that have no results yet."""
        return self.messages[-1].calls if self.messages else []

    def has_only_unreadable_news(self) -> bool:
        """Whether all that the customer has sent since the last answer is such as a voice message or a sticker."""
        news = list(takewhile(lambda message: message.role == "user" or message.calls, reversed(self.messages)))
        is_readable = any(message.questions or Mark.FILES in message.marks for message in news)
        return not is_readable and any(Mark.UNREADABLE in message.marks for message in news)

    def is_at_rest(self) -> bool:
        """Whether it ends with an answer, not in the middle of a round."""
        return bool(self.messages) and self.messages[-1].role == "assistant" and not self.open_calls()

    def is_longer_than(self, tokens: int) -> bool:
        return len(self.messages) > MAX_MESSAGES or tokens_in(self.messages) > tokens

    def latest_exchange(self) -> list[Message]:
        """The customer's last message, and all that has followed it."""
        asked = max((n for n, m in enumerate(self.messages) if m.questions or Mark.FILES in m.marks), default=0)
        return self.messages[asked:]

    def rounds(self) -> int:
        """How often the model has replied since the customer last wrote."""
        return sum(message.role == "assistant" for message in self.latest_exchange())

    def was_corrected(self) -> bool:
        """Read from what is stored, so that a worker which takes over does not grant a second try."""
        return any(Mark.ANSWER_WITHHELD in message.marks for message in self.latest_exchange())


def fingerprint_of(model: Model, system: str, tools: list[ToolDefinition], teaching_version: int | None) -> str:
    """Thinking blocks are signed against the model, prompt and tools, so a history is valid for one combination only.

    The version counts as well, since a history may hold a procedure's steps as they were.
    """
    parts = [model.provider, model.name, system, tools, teaching_version]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def open_history(run: Run, fingerprint: str) -> History:
    """The conversation's latest history if this run can go on with it, else an empty one."""
    stored = ModelMessage.objects.filter(conversation=run.conversation_id)
    rows = list(stored.filter(history=Subquery(stored.order_by("-history").values("history")[:1])))
    if not rows:
        return History(1, fingerprint)
    last = rows[-1]
    loaded = [message_in(row) for row in rows]
    history = History(last.history, last.fingerprint, loaded, last.read_seq, saved=len(rows))
    # An earlier run that was ended mid-round has left work that must not be taken up now.
    is_resumable = last.first_seq == run.first_seq and not history.open_calls()
    if last.fingerprint == fingerprint and (is_resumable or history.is_at_rest()):
        return history
    return History(last.history + 1, fingerprint)


def save_history(run: Run, history: History) -> None:
    ModelMessage.objects.bulk_create(
        ModelMessage(
            conversation_id=run.conversation_id,
            history=history.number,
            fingerprint=history.fingerprint,
            first_seq=run.first_seq,
            read_seq=history.read_seq,
            role=message.role,
            content=json.dumps(message.content),
            marks=" ".join(sorted(message.marks)),
        )
        for message in history.messages[history.saved :]
    )
    history.saved = len(history.messages)


def message_in(row: ModelMessage) -> Message:
    return Message(row.role, json.loads(row.content), set(map(Mark, row.marks.split())))
