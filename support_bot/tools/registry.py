"""A tool is declared once: its input model is the schema and the validator, and its docstring the description."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar, get_type_hints

from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import Promise
from django.utils.translation import gettext
from pydantic import BaseModel, ValidationError

from orders.changes.base import Change
from orders.changes.registry import require_plain_name
from orders.common.errors import Refused
from orders.common.registry import Registry
from orders.models import Customer
from orders.terms import Terms
from support_bot.cards.parts import Card
from support_bot.llm.protocol import ToolDefinition
from support_bot.models import Conversation
from support_bot.models.identity import Kind
from support_bot.tools.schemas import input_schema

Audience = Kind
# Whom a tool is offered to. A shopper is a customer or a visitor.
OfferedTo = Audience | Literal["shopper"]


@dataclass(frozen=True)
class Context:
    """Identity comes from the conversation. No tool takes it from the model."""

    conversation: Conversation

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
    def is_switched_on(self) -> bool:
        return not issubclass(self.arguments, Change) or self.arguments.is_switched_on()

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
