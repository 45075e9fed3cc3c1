"""Loads and stores model histories."""

import hashlib
import json
from typing import Any

from orders.database import insert, select
from support_bot.assistant.history import History
from support_bot.llm.protocol import Message, Model
from support_bot.models import ModelMessage, Run


def fingerprint_of(model: Model, system: str, tools: list[dict[str, Any]]) -> str:
    """Thinking blocks are signed against all of these, so a history is valid for one combination only."""
    return hashlib.sha256(json.dumps([model.provider, model.name, system, tools]).encode()).hexdigest()[:16]


def open_history(run: Run, fingerprint: str) -> History:
    """The conversation's latest history if this run can go on with it, else an empty one."""
    latest = "SELECT max(history) FROM support_bot_modelmessage WHERE conversation_id = %s"
    rows = select(
        ModelMessage, f"conversation_id = %s AND history = ({latest}) ORDER BY id", *[run.conversation_id] * 2
    )
    if not rows:
        return History(1, fingerprint)
    last = rows[-1]
    loaded = [Message(row.role, json.loads(row.content)) for row in rows]
    history = History(last.history, last.fingerprint, loaded, last.read_seq, saved=len(rows))
    # An earlier run that was ended mid-round has left calls that must not run now.
    if last.fingerprint == fingerprint and (last.first_seq == run.first_seq or history.is_at_rest()):
        return history
    return History(last.history + 1, fingerprint)


def save_history(run: Run, history: History) -> None:
    for message in history.messages[history.saved :]:
        row = ModelMessage(
            conversation_id=run.conversation_id,
            history=history.number,
            fingerprint=history.fingerprint,
            first_seq=run.first_seq,
            read_seq=history.read_seq,
            role=message.role,
            content=json.dumps(message.content),
        )
        insert(row)
    history.saved = len(history.messages)
