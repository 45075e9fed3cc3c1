"""A tool is declared once: its input model is the schema and the validator, and its docstring the description."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import Promise
from django.utils.translation import gettext
from pydantic import BaseModel, Field, ValidationError

from orders.changes.base import Change
from orders.changes.registry import require_plain_name
from orders.common.errors import Refused
from orders.common.registry import Registry
from orders.common.text import jsonable
from orders.models import Customer
from orders.terms import Terms
from support_bot.cards.parts import Card
from support_bot.llm.protocol import ToolDefinition
from support_bot.models import Conversation
from support_bot.models.conversations import Kind
from support_bot.teaching.content import UNTAUGHT, Teaching
from support_bot.tools.schemas import input_schema

Audience = Kind
# Whom a tool is offered to. A shopper is a customer or a visitor.
OfferedTo = Audience | Literal["shopper"]


@dataclass(frozen=True)
class Context:
    """Identity comes from the conversation. No tool takes it from the model."""

    conversation: Conversation
    teaching: Teaching = UNTAUGHT

    @property
    def customer(self) -> Customer:
        if not self.conversation.customer:
            raise Refused(gettext("Please sign in first. That needs your account."))
        return self.conversation.customer


@dataclass(frozen=True)
class Result:
    """A tool writes nothing. It returns this, and the loop stores it behind the fence."""

    data: Any
    cards: list[Card] = field(default_factory=list)
    proposal: tuple[Change, Terms] | None = None
    handoff: str | None = None
    gap: str | None = None
    is_urgent: bool = False  # Of the handoff.
    task: str | None = None  # For staff.


Function = TypeVar("Function", bound=Callable[[Context, Any], Result])


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    function: Callable[[Context, Any], Result]
    activity: Promise | str
    audience: OfferedTo = "customer"
    version: int = 1
    seconds: float = 10

    @property
    def proposes_a_change(self) -> bool:
        return issubclass(self.arguments, Change)

    def is_for(self, audience: Audience) -> bool:
        return self.audience == audience or (self.audience == "shopper" and audience != "staff")

    @cached_property
    def definition(self) -> ToolDefinition:
        return {"name": self.name, "description": self.description, "input_schema": input_schema(self.arguments)}

    def read_arguments(self, given: object) -> BaseModel:
        """As given if they fit, since a null or a text such as "[1]" can be just what is meant."""
        # Never strict: JSON has no other way to give a date or a decimal than as text.
        try:
            return self.arguments.model_validate(given, strict=False)
        except ValidationError:
            return self.arguments.model_validate(normalise_arguments(given), strict=False)


def normalise_arguments(given: Any) -> Any:
    """Models send null for what they mean to leave out, and sometimes a list or an object as JSON text."""
    if not isinstance(given, dict):
        return given
    arguments = {name: value for name, value in given.items() if value is not None}
    for name, value in arguments.items():
        if isinstance(value, str) and value.startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                arguments[name] = json.loads(value)
    return arguments


def description_of(declared: object) -> str:
    return " ".join((declared.__doc__ or "").split())


TOOLS: Registry[Tool] = Registry()


def tool(
    *, activity: Promise | str, audience: OfferedTo = "customer", version: int = 1, seconds: float = 10
) -> Callable[[Function], Function]:
    """Register a function. `activity` is what the customer reads while it runs."""

    def register(function: Function) -> Function:
        name, arguments = function.__name__, get_type_hints(function).get("args")
        require_plain_name(name)
        if not (isinstance(arguments, type) and issubclass(arguments, BaseModel)):
            message = gettext("%(name)s needs a parameter called args, whose type is a pydantic model.")
            raise ImproperlyConfigured(message % {"name": name})
        TOOLS.add(name, Tool(name, description_of(function), arguments, function, activity, audience, version, seconds))
        return function

    return register


# Results are kept small, and tell the model how to get the rest.

MAX_RESULT_LENGTH = 8000
PAGE_LENGTH = 5000

Page = Annotated[int, Field(ge=1, le=10_000, description="Starts at 1. A result says when there is a next one.")]


def to_json(value: object) -> str:
    return json.dumps(jsonable(value), ensure_ascii=False, separators=(",", ":"))


def as_text(data: object) -> str:
    text = data if isinstance(data, str) else to_json(data)
    if len(text) <= MAX_RESULT_LENGTH:
        return text
    note = f"\n[Cut at {MAX_RESULT_LENGTH} characters. Ask for less, or for another page, to get the rest.]"
    return text[: MAX_RESULT_LENGTH - len(note)] + note


def more(page: int) -> dict[str, object]:
    return {"more": f"There is more. Call again with page={page + 1}."}


def page_of(name: str, entries: Iterable[object], page: int) -> dict[str, object]:
    """Pages are filled by size, not by count, so that long entries do not get one cut."""
    number, length = 1, 0
    wanted: list[object] = []
    for entry in entries:
        size = len(to_json(entry))
        if length and length + size > PAGE_LENGTH:
            number, length = number + 1, 0
        if number > page:
            return {name: wanted} | more(page)
        length += size
        if number == page:
            wanted.append(entry)
    return {name: wanted}
