"""What the loop needs from a model. Content is in the Messages API's blocks; other providers translate."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from orders.common.text import storable

# A model also reads a tag that has other brackets, or spaces or invisible characters inside it.
NOTICE_TAG = re.compile(r"[<＜﹤](?=[^\w<＜﹤]*+shop[\W_]{0,9}notice)", re.IGNORECASE)
PHOTO_TOKENS = 1100  # About what Claude charges for 1024 by 768 pixels.
# The stop reasons of a reply that is whole.
FINISHED = ("end_turn", "stop_sequence", "tool_use", "pause_turn")

# JSON that goes to a model service or comes from one. Its shape is the service's, and differs between them.
ServiceJson = dict[str, Any]


class TextBlock(TypedDict):
    type: Literal["text"]
    text: str


class PhotoBlock(TypedDict):
    """How a history stores a photo. A model is sent an `ImageBlock` in its place."""

    type: Literal["photo"]
    file: str  # Its name in the storage.


class ImageBlock(TypedDict):
    type: Literal["image"]
    source: dict[str, str]  # Its "type" is "base64", and it has a "media_type" and the "data".


class ToolUseBlock(TypedDict):
    """The model asks for a tool to be run."""

    type: Literal["tool_use"]
    id: str
    name: str
    input: object  # The arguments as the model wrote them, not yet validated.
    attached: NotRequired[ServiceJson]  # What the server put on the call and wants back, such as a signature.


class ToolResultBlock(TypedDict):
    """The answer to one call. It is sent in a message whose role is "user"."""

    type: Literal["tool_result"]
    tool_use_id: str
    content: str
    is_error: NotRequired[bool]


class ThinkingBlock(TypedDict):
    """Claude's reasoning. It is signed, so it must go back unchanged."""

    type: Literal["thinking"]
    thinking: str
    signature: str


class RedactedThinkingBlock(TypedDict):
    type: Literal["redacted_thinking"]
    data: str


class ReasoningBlock(TypedDict):
    """The `reasoning_content` of a Chat Completions server."""

    type: Literal["reasoning"]
    reasoning: str


class AttachedBlock(TypedDict):
    """Other fields that a Chat Completions server put on a message with calls, and may want back."""

    type: Literal["attached"]
    fields: ServiceJson


# One piece of a message. Its "type" says which.
Block = (
    TextBlock
    | PhotoBlock
    | ImageBlock
    | ToolUseBlock
    | ToolResultBlock
    | ThinkingBlock
    | RedactedThinkingBlock
    | ReasoningBlock
    | AttachedBlock
)


class ToolDefinition(TypedDict):
    """All that the model is told about a tool."""

    name: str
    description: str
    input_schema: ServiceJson  # A JSON Schema of the arguments.


def escaped(text: str) -> str:
    """Each block that we send is made of this, so no text from outside can pass for a notice, or end one."""
    return NOTICE_TAG.sub("&lt;", text)


def text_block(text: str) -> TextBlock:
    """Someone's own words."""
    return {"type": "text", "text": escaped(text)}


def result_block(call_id: str, content: str, *, is_error: bool) -> ToolResultBlock:
    block = ToolResultBlock(type="tool_result", tool_use_id=call_id, content=escaped(content))
    if is_error:
        block["is_error"] = True
    return block


def notice_block(text: str) -> TextBlock:
    """Something that the application tells the model."""
    return {"type": "text", "text": f"<shop_notice>\n{escaped(text)}\n</shop_notice>"}


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    input: object


class Mark(StrEnum):
    """What a message's notices say, for our own code. The model is sent only their words."""

    FILES = "files"
    UNREADABLE = "unreadable"
    ON_THE_PAGE = "on_the_page"
    OFF_THE_PAGE = "off_the_page"
    ANSWER_WITHHELD = "answer_withheld"
    REMARK_WITHHELD = "remark_withheld"


@dataclass
class Message:
    role: str
    content: list[Block]
    marks: set[Mark] = field(default_factory=set, repr=False)

    def blocks(self, kind: str) -> list[Block]:
        return [block for block in self.content if block["type"] == kind]

    @property
    def texts(self) -> list[str]:
        return [block["text"] for block in self.content if block["type"] == "text"]

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts).strip()

    @property
    def calls(self) -> list[Call]:
        return [
            Call(block["id"], block["name"], block["input"]) for block in self.content if block["type"] == "tool_use"
        ]

    @property
    def results(self) -> list[ToolResultBlock]:
        return [block for block in self.content if block["type"] == "tool_result"]

    def without_calls(self) -> list[Block]:
        """A call that came with an answer never runs, so it cannot stay in a history, where it would have no result."""
        return [block for block in self.content if block["type"] != "tool_use"]

    @property
    def questions(self) -> list[str]:
        """What the customer wrote here, without the notices."""
        return [text for text in self.texts if self.role == "user" and not NOTICE_TAG.match(text)]

    @property
    def notices(self) -> list[str]:
        return [text for text in self.texts if self.role == "user" and NOTICE_TAG.match(text)]


def is_on_the_page(messages: list[Message]) -> bool:
    """By the latest notice that says. A history with none is the chat page's."""
    for message in reversed(messages):
        if message.marks & {Mark.ON_THE_PAGE, Mark.OFF_THE_PAGE}:
            return Mark.ON_THE_PAGE in message.marks
    return True


def signature(call: Call) -> str:
    """The same for two calls of one tool with the same arguments."""
    return json.dumps([call.name, call.input], sort_keys=True)


def earlier_results(messages: list[Message]) -> dict[str, ToolResultBlock]:
    """Results by `signature`. Those from before the latest message or notice are left out, as they may be stale."""
    last_news = max((n for n, m in enumerate(messages) if m.role == "user" and m.text), default=0)
    # Paired by position, as some servers use the same call ids in every round.
    return {
        signature(call): result
        for asking, answering in pairwise(messages[last_news + 1 :])
        for call, result in zip(asking.calls, answering.results, strict=False)
    }


@dataclass(frozen=True)
class Prompt:
    system: str
    tools: list[ToolDefinition]
    messages: list[Message]
    max_tokens: int
    may_call_tools: bool = True


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    message: Message
    stop_reason: str
    usage: Usage = field(default_factory=Usage)

    @classmethod
    def of(cls, content: list[Block], stop_reason: str, usage: Usage) -> "Reply":
        """Leave out what the service would refuse to be sent back: blank text, and broken characters."""
        kept = [block for block in content if block["type"] != "text" or block["text"].strip()]
        return cls(Message("assistant", cleaned(kept)), stop_reason, usage)


def rough_tokens(content: object) -> int:
    """Three bytes to a token is about right for Chinese and for JSON, and cautious for English."""
    return len(str(content).encode()) // 3


def tokens_in(messages: list[Message]) -> int:
    """An image costs by its pixels, not by its bytes."""
    words = [Message(m.role, [b for b in m.content if b["type"] not in ("photo", "image")]) for m in messages]
    return rough_tokens(words) + PHOTO_TOKENS * sum(len(m.blocks("photo") + m.blocks("image")) for m in messages)


def cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such number, so the history could never be sent again.
    return storable(value) if isinstance(value, str) else value


class ModelError(Exception):
    """The model gave no reply, and asking again will not help."""

    # Of the service's answer, if one came.
    status: int | None = None


class TransientModelError(ModelError):
    """Asking again may help."""

    def __init__(self, reason: str, *, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class HistoryRejected(ModelError):
    """The service will not take this history. It may take a new one."""


class Model(Protocol):
    provider: str
    name: str

    def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        """Stream one whole message, passing each piece of its text to `on_text`, or raise `ModelError`."""
