"""Lets basic mode's replies be written as straight code, though their tools run in the loop between calls."""

import json
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from support_bot.basic.intents import Request, understand
from support_bot.lib.language import without_quotes
from support_bot.llm.protocol import Call, Mark, Message, Prompt, earlier_results, is_on_the_page, signature

# A tool's arguments, or its result as a model would read it. Each tool has a shape of its own.
ToolData = dict[str, Any]


class NeedsTool(Exception):
    """The reply cannot go on without these calls. It is written again from the top once the results are in."""

    def __init__(self, *calls: Call) -> None:
        self.calls = calls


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
        if questions and request.codes and request.only_points and not understand(questions[-1]).codes:
            questions[-1] += f" {message}"
        else:
            questions.append(message)
    return questions


@dataclass
class Exchange:
    """What the customer wrote, and the calls that answered it."""

    questions: list[str] = field(default_factory=list)
    calls: list[tuple[Call, str]] = field(default_factory=list)  # Those that succeeded, with their results.
    has_failed: bool = False

    def arguments(self, name: str) -> list[Any]:
        return [arguments_of(call)[name] for call, _result in self.calls if name in arguments_of(call)]

    @property
    def orders_listed(self) -> list[ToolData]:
        lists = [result for call, result in self.calls if call.name == "list_orders" and arguments_of(call).get("show")]
        return json.loads(lists[-1])["orders"] if lists else []

    @property
    def choices(self) -> list[ToolData]:
        return [choice for offered in self.arguments("choices") for choice in offered]

    def choice_picked(self, request: Request) -> Request | None:
        """Where there are no buttons to press, a choice is picked by its place, or the only one by "yes"."""
        if request.rules_one_out:
            return None
        if request.intent == "agreement" and len(self.choices) == 1:
            return understand(self.choices[0]["message"])
        if request.only_points and request.position is not None and self.choices[request.position :]:
            return understand(self.choices[request.position]["message"])
        return None


def exchanges_in(messages: list[Message]) -> list[Exchange]:
    exchanges = [Exchange()]
    for message, following in pairwise(messages):
        if message.role == "assistant" and not message.calls:
            exchanges.append(Exchange())
        exchanges[-1].questions += map(without_quotes, message.questions)
        for call, result in zip(message.calls, following.results, strict=False):
            if result.get("is_error"):
                exchanges[-1].has_failed = True
            else:
                exchanges[-1].calls.append((call, result["content"]))
    return exchanges


class Session:
    def __init__(self, prompt: Prompt) -> None:
        messages = prompt.messages
        self.tools = {tool["name"] for tool in prompt.tools}
        self.is_visitor = "ask_to_sign_in" in self.tools
        self.is_on_the_page = is_on_the_page(messages)
        self.results = earlier_results(messages)
        answers = [n for n, message in enumerate(messages) if message.role == "assistant" and not message.calls]
        start = answers[-1] + 1 if answers else 0
        self.questions = joined([without_quotes(text) for message in messages[start:] for text in message.questions])
        self.has_files = any(Mark.FILES in message.marks for message in messages[start:])
        self.earlier = messages[:start]
        self.exchanges = exchanges_in(self.earlier)
        self.last = self.exchanges[-1]
        self.shop_warning = ""  # The latest, from a result that the connected shop could not confirm.

    def call(self, tool: str, **arguments: object) -> Any:
        if self.is_visitor and tool not in self.tools | {"offer_choices", "try_help", "search_help", "read_article"}:
            raise NeedsSignIn
        call = Call("", tool, arguments)
        result = self.results.get(signature(call))
        if result is None:
            raise NeedsTool(call)
        if result.get("is_error"):
            raise ToolFailed(result["content"])
        try:
            data = json.loads(result["content"])
        except ValueError:
            raise ToolFailed(_("There is too much here for me to read. Please ask for a person.")) from None
        if isinstance(data, dict):
            self.shop_warning = data.get("shop_warning", self.shop_warning)
        return data

    def call_together(self, tool: str, arguments: list[ToolData]) -> None:
        """In one round, as a reply has only a few. `call` then has each result at hand."""
        calls = [Call("", tool, each) for each in arguments]
        missing = [call for call in calls if signature(call) not in self.results]
        if missing:
            raise NeedsTool(*missing)

    def either(self, on_the_page: str, elsewhere: str) -> str:
        """In an e-mail or another channel's message, cards are written out below the words, and have no buttons."""
        return on_the_page if self.is_on_the_page else elsewhere

    def order_discussed(self) -> str | None:
        """The order last looked at, unless a list has been shown since."""
        for exchange in reversed(self.exchanges):
            numbers = exchange.arguments("order_number")
            if numbers:
                return numbers[-1]
            listed = exchange.orders_listed
            if listed:
                return listed[0]["number"] if len(listed) == 1 else None
        return None

    def orders_listed(self) -> list[ToolData]:
        return next(filter(None, (exchange.orders_listed for exchange in reversed(self.exchanges))), [])

    def orders_in_view(self) -> bool:
        return bool(self.order_discussed() or self.orders_listed())

    def last_request(self) -> Request:
        """The last thing asked for, passing over the messages that only said which order it was for."""
        for before, exchange in reversed(list(pairwise([Exchange(), *self.exchanges]))):
            for request in map(understand, reversed(exchange.questions)):
                picked = before.choice_picked(request)
                if picked:
                    return picked
                says_which = before.orders_listed and request.intent in (None, "other", "product")
                if not (request.only_points or says_which):
                    return request
        return Request("", None)

    def request_left_open(self) -> Request | None:
        """The customer's last request, if the answer was to ask which order they meant, or that theirs will not do."""
        return self.last_request() if self.last.orders_listed or self.last.has_failed else None
