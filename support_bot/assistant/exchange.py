"""What a model call sent and got back, as redacted words.

A call's row holds only what no stored history has: the messages not yet saved, and the reply. The system prompt and
the tools are the same throughout a history, so only a call that begins one records them.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, NotRequired, TypedDict

from orders.common.text import storable
from support_bot.assistant.history import History
from support_bot.lib.redaction import redact, redact_text
from support_bot.llm.protocol import NOTICE_TAG, Message, Prompt
from support_bot.models import ModelCall


class Part(TypedDict):
    kind: Literal["user", "assistant", "notice", "call", "result", "error", "photo"]
    text: str


class Instructions(TypedDict):
    system: str
    tools: list[str]


class Exchange(TypedDict):
    """`ModelCall.exchange`."""

    history: int | None
    stored: int  # How many of that history's stored messages were sent, before `unsaved`.
    unsaved: list[Part]
    reply: list[Part]
    instructions: NotRequired[Instructions]


class Sent(NamedTuple):
    instructions: Instructions | None  # Missing if the history began before calls were recorded.
    messages: list[Part]


def exchange_of(prompt: Prompt, history: History | None) -> Exchange:
    number, stored = (history.number, history.saved) if history else (None, 0)
    exchange = Exchange(history=number, stored=stored, unsaved=parts_of(prompt.messages[stored:]), reply=[])
    if not stored:
        exchange["instructions"] = {"system": prompt.system, "tools": [tool["name"] for tool in prompt.tools]}
    return exchange


def sent_in(call: ModelCall) -> Sent:
    exchange: Exchange = call.exchange
    number = exchange["history"]
    if number is None or not exchange["stored"]:
        return Sent(exchange["instructions"], exchange["unsaved"])
    rows = call.conversation.model_messages.filter(history=number)[: exchange["stored"]]
    stored = parts_of([Message(row.role, json.loads(row.content)) for row in rows])
    same_model = ModelCall.objects.filter(conversation=call.conversation, model=call.model, pk__lt=call.pk)
    opening = same_model.filter(exchange__history=number, exchange__stored=0).order_by("pk").last()
    return Sent(opening.exchange["instructions"] if opening else None, stored + exchange["unsaved"])


def parts_of(messages: list[Message]) -> list[Part]:
    return [Part(kind=part["kind"], text=storable(part["text"])) for each in messages for part in parts_in(each)]


def parts_in(message: Message) -> Iterator[Part]:
    """Thinking is left out, as is a photo's content."""
    for block in message.content:
        if block["type"] == "text" and message.role == "assistant":
            yield Part(kind="assistant", text=redact_text(block["text"]))
        elif block["type"] == "text" and NOTICE_TAG.match(block["text"]):
            yield Part(kind="notice", text="\n".join(map(readable, block["text"].split("\n")[1:-1])))
        elif block["type"] == "text":
            yield Part(kind="user", text=redact_text(block["text"]))
        elif block["type"] == "tool_use":
            yield Part(kind="call", text="\n".join([block["name"], *outline(redact(block["input"]), "  ")]))
        elif block["type"] == "tool_result":
            yield Part(kind="error" if block.get("is_error") else "result", text=readable(block["content"]))
        elif block["type"] in ("photo", "image"):
            yield Part(kind="photo", text="")


def readable(text: str) -> str:
    """JSON is redacted by its fields' names too, which finds more than the shapes of free text do."""
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return "\n".join(outline(redact(json.loads(text))))
    return redact_text(text)


def outline(value: object, indent: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            if item and isinstance(item, dict | list):
                yield f"{indent}{name}:"
                yield from outline(item, f"{indent}  ")
            else:
                yield f"{indent}{name}: {item}"
    elif isinstance(value, list):
        for item in value:
            for position, line in enumerate(outline(item)):
                yield f"{indent}{' ' if position else '-'} {line}"
    else:
        yield f"{indent}{value}"
