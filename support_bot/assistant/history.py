"""The model's side of a conversation, in memory. Messages are only ever appended."""

from dataclasses import dataclass, field
from itertools import takewhile

from support_bot.llm.protocol import Block, Call, Message, ToolResultBlock, earlier_results, notice_block, tokens_in

# However short they are, each is a row to load.
MAX_MESSAGES = 100


@dataclass
class History:
    number: int
    fingerprint: str
    messages: list[Message] = field(default_factory=list)
    read_seq: int = 0
    saved: int = 0

    def add(self, role: str, blocks: list[Block]) -> None:
        if blocks:
            self.messages.append(Message(role, blocks))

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
        is_readable = any(message.questions or message.has_files for message in news)
        return not is_readable and any(message.has_unreadable for message in news)

    def is_at_rest(self) -> bool:
        """Whether it ends with an answer, not in the middle of a round."""
        return bool(self.messages) and self.messages[-1].role == "assistant" and not self.open_calls()

    def is_longer_than(self, tokens: int) -> bool:
        return len(self.messages) > MAX_MESSAGES or tokens_in(self.messages) > tokens

    def latest_exchange(self) -> list[Message]:
        """The customer's last message, and all that has followed it."""
        asked = max((n for n, m in enumerate(self.messages) if m.questions or m.has_files), default=0)
        return self.messages[asked:]

    def rounds(self) -> int:
        """How often the model has replied since the customer last wrote."""
        return sum(message.role == "assistant" for message in self.latest_exchange())

    def earlier_results(self) -> dict[str, ToolResultBlock]:
        return earlier_results(self.messages)
