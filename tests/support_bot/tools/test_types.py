import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal
from unittest.mock import patch

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, create_model

from support_bot.lib.logs import redact
from support_bot.llm.protocol import Call
from support_bot.models import Conversation
from support_bot.plugins import Context, Result, tool
from support_bot.tools.registry import TOOLS
from support_bot.tools.toolbox import Toolbox

pytestmark = pytest.mark.usefixtures("transactional_db")


class Size(Enum):
    SMALL = "s"


class Node(BaseModel):
    title: int
    children: list["Node"] = []


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


@dataclass
class Buyer:
    phone: str
    since: date


def run(arguments, given, answer=lambda args: args):
    """The schema that the model is offered, and the outcome of a call."""
    with patch.dict(TOOLS):

        @tool(activity="Trying")
        def trial(context: Context, args: arguments) -> Result:
            return Result(answer(args))

        (outcome,) = Toolbox(Conversation(customer_id="lin")).run([Call("1", "trial", given)], earlier={})
        return TOOLS["trial"].definition["input_schema"], outcome


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        (int | str, "first", [1]),
        (int | None, None, "x"),
        (str, "[1]", 1),
        (Size, "s", "xl"),
        (tuple[int, Size], [1, "s"], [1, "xl"]),
        (dict[str, Size], {"a": "s"}, {"a": "xl"}),
        (list[int | None], [None], ["x"]),
        (Decimal, "1.50", []),
        (date, "2026-03-01", []),
        (Annotated[int, Field(gt=0, le=5)], 5, 6),
        (Annotated[str, Field(max_length=200)], "x", "x" * 201),
        (Annotated[Cat | Dog, Field(discriminator="kind")], {"kind": "dog"}, {"kind": "cow"}),
        (Node, {"title": 1, "children": [{"title": 2, "children": []}]}, {"title": 1, "children": [{"title": "x"}]}),
    ],
)
def test_the_schema_and_the_tool_agree_on_any_type(kind, good, bad):
    arguments = create_model("Input", value=(kind, ...))
    schema, outcome = run(arguments, {"value": good})
    assert json.loads(outcome.block["content"]) == {"value": good}
    assert [Draft202012Validator(schema).is_valid({"value": each}) for each in (good, bad)] == [True, False]
    assert run(arguments, {"value": bad})[1].block["content"].startswith("Bad arguments: value")


def test_the_arguments_themselves_can_be_recursive():
    schema, _outcome = run(Node, {"title": 1})
    assert schema["type"] == "object"
    assert not Draft202012Validator(schema).is_valid({"title": 1, "children": [{"title": 1, "children": [{}]}]})


def test_defaults_reach_the_schema_and_the_databases_limits_do_not():
    properties = TOOLS["get_order"].definition["input_schema"]["properties"]
    assert properties["page"]["default"] == 1
    assert properties["order_number"].keys() == {"type", "description"}


def test_any_result_reaches_the_model_and_is_redacted():
    data = {1: (Buyer("555", date(2026, 3, 1)), Cat(kind="cat")), date(2026, 1, 1): {"ada@example.com"}}
    _schema, outcome = run(Cat, {"kind": "cat"}, lambda args: data)
    assert json.loads(outcome.block["content"])["1"] == [{"phone": "555", "since": "2026-03-01"}, {"kind": "cat"}]
    assert redact(data) == {
        "1": [{"phone": "[redacted]", "since": "2026-03-01"}, {"kind": "cat"}],
        "2026-01-01": ["[redacted]"],
    }


def test_a_result_that_cannot_be_json_fails_only_its_call():
    assert run(Cat, {"kind": "cat"}, lambda args: b"\xff")[1].is_error
