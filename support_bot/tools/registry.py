"""A tool is declared once: its input model is the schema and the validator, and its docstring the description."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from django.utils.functional import Promise

from orders.changes.base import Change
from orders.changes.terms import Terms
from orders.models import Customer
from orders.validation import Record
from support_bot.chat.cards import Card
from support_bot.models import Conversation
from support_bot.models.identity import Kind

Audience = Kind


@dataclass(frozen=True)
class Context:
    """Identity comes from the conversation. No tool takes it from the model."""

    conversation: Conversation

    @property
    def customer(self) -> Customer:
        assert self.conversation.customer, "only a customer's conversation is offered a customer's tools"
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
    arguments: type[Record]
    function: Callable[[Context, Any], Result]
    activity: Promise | str
    audience: Audience
    version: int
    seconds: float

    @property
    def is_switched_on(self) -> bool:
        return not issubclass(self.arguments, Change) or self.arguments.is_switched_on()

    @cached_property
    def definition(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        return {
            "name": self.name,
            "description": self.description,
            "input_schema": compact(schema, schema.get("$defs")),
        }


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


def compact(schema: dict[str, Any], definitions: Any) -> dict[str, Any]:
    """Inline references and drop what tells a model nothing. The schema is sent with every request."""
    if "anyOf" in schema:
        (choice,) = (option for option in schema["anyOf"] if option.get("type") != "null")
        schema = choice | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    kept: dict[str, Any] = {
        k: schema[k]
        for k in ("type", "description", "enum", "format", "required", "additionalProperties")
        if k in schema
    }
    if "properties" in schema:
        kept["properties"] = {name: compact(part, definitions) for name, part in schema["properties"].items()}
        kept.pop("description", None)
    if "items" in schema:
        kept["items"] = compact(schema["items"], definitions)
    return kept


TOOLS: dict[str, Tool] = {}


def tool(
    *, activity: Promise | str, audience: Audience = "customer", version: int = 1, seconds: float = 10
) -> Callable[[Function], Function]:
    """Register a function. `activity` is what the customer reads while it runs."""

    def register(function: Function) -> Function:
        name, description = function.__name__, " ".join((inspect.getdoc(function) or "").split())
        TOOLS[name] = Tool(
            name, description, get_type_hints(function)["args"], function, activity, audience, version, seconds
        )
        return function

    return register
