"""Lets basic mode's replies be written as straight code, though their tools run in the loop between calls."""

import json
from typing import Any

from django.utils.translation import gettext as _

from support_bot.llm.basic.intents import Request, understand
from support_bot.llm.protocol import Call, Prompt, earlier_results, signature

# A tool's arguments, or its result as a model would read it. Each tool has a shape of its own.
ToolData = dict[str, Any]


class NeedsTool(Exception):
    """The reply cannot go on without this call. It is written again from the top once the result is in."""

    def __init__(self, call: Call) -> None:
        self.call = call


class NeedsSignIn(Exception):
    """The reply needs a tool that only customers have."""


class ToolFailed(Exception):
    pass


def arguments_of(call: Call) -> ToolData:
    return call.input if isinstance(call.input, dict) else {}


def joined(messages: list[str]) -> list[str]:
    """An order number sent right after a question belongs to it."""
    questions: list[str] = []
    for message in messages:
        request = understand(message)
        if questions and request.codes and not request.intent and not understand(questions[-1]).codes:
            questions[-1] += f" {message}"
        else:
            questions.append(message)
    return questions


class Session:
    def __init__(self, prompt: Prompt) -> None:
        messages = prompt.messages
        self.tools = {tool["name"] for tool in prompt.tools}
        self.is_visitor = "ask_to_sign_in" in self.tools
        self.results = earlier_results(messages)
        answers = [n for n, message in enumerate(messages) if message.role == "assistant" and not message.calls]
        start = answers[-1] + 1 if answers else 0
        self.questions = joined([question for message in messages[start:] for question in message.questions])
        self.has_files = any(message.has_files for message in messages[start:])
        self.earlier = messages[:start]

    def call(self, tool: str, **arguments: object) -> Any:
        if self.is_visitor and tool not in self.tools:
            raise NeedsSignIn
        call = Call("", tool, arguments)
        if (result := self.results.get(signature(call))) is None:
            raise NeedsTool(call)
        if result.get("is_error"):
            raise ToolFailed(result["content"])
        try:
            return json.loads(result["content"])
        except ValueError:
            raise ToolFailed(_("There is too much here for me to read. Please ask for a person.")) from None

    def order_discussed(self) -> str | None:
        calls = [call for message in self.earlier for call in message.calls]
        return arguments_of(calls[-1]).get("order_number") if calls else None

    def request_left_open(self) -> Request | None:
        """The customer's last request, if the answer to it was to ask which order they meant."""
        calls = self.earlier[-3].calls if len(self.earlier) >= 3 else []
        questions = [question for message in self.earlier for question in message.questions]
        return (
            understand(questions[-1]) if questions and any(arguments_of(call).get("show") for call in calls) else None
        )
