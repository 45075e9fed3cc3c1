import json
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from django.utils.translation import gettext as _
from pydantic import Field, ValidationError, model_validator

from orders.common.errors import Refused
from orders.files.loading import naming
from orders.store.records import require_distinct
from orders.validation import Key, Record, explain
from support_bot.evaluation.expected import Expected

SHIPPED_CASES = Path(__file__).with_name("cases")


class ExtraArticle(Record):
    title: Key
    body: str


class Case(Record):
    id: Key
    comment: str = Field("", description="For the reader, such as why the case exists. It is not used.")
    customer: Key | None = None
    visitor: bool = False
    messages: list[str] = []
    brief: str = ""
    cards: Literal["confirm", "decline", "ignore"] = "confirm"
    shop: dict[Literal["customers", "products", "orders", "shipping_rates", "discount_codes"], list[object]] = {}
    articles: list[ExtraArticle] = []
    expected: Expected
    steps: list[object] = Field([], description="A benchmark's own solution. It is not used.")

    @model_validator(mode="after")
    def has_one_kind_of_customer(self) -> Self:
        if bool(self.customer) == self.visitor:
            raise ValueError(_("give either a customer or visitor = true"))
        if bool(self.messages) == bool(self.brief):
            raise ValueError(_("give either messages or a brief"))
        if self.brief and "handoff" not in self.expected.model_fields_set:
            self.expected.handoff = None  # A played customer may well ask for a person.
        return self


def read_cases(paths: Iterable[Path]) -> list[Case]:
    cases = []
    for path in paths:
        inside = (file for file in path.glob("*") if file.suffix.lower() in (".toml", ".jsonl"))
        for file in sorted(inside) if path.is_dir() else [path]:
            with naming(file):
                cases += [parse_case(raw, position) for position, raw in enumerate(raw_cases(file), 1)]
    try:
        require_distinct("id", (case.id for case in cases))
    except ValueError as error:
        raise Refused(str(error)) from None
    if not cases:
        raise Refused(_("No case was found."))
    return cases


def raw_cases(path: Path) -> list[object]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".jsonl":
            return [json_line(line, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(_("The file cannot be read: %(reason)s") % {"reason": error}) from None
    if not isinstance(document.get("cases"), list):
        return [{"id": path.stem} | document]
    stray = document.keys() - {"cases"}
    if stray:
        raise Refused(_("%(field)s must be inside one of the [[cases]].") % {"field": min(stray)})
    return list(document["cases"])


def json_line(line: str, number: int) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg}: line {number} column {error.colno}") from None


def parse_case(raw: object, position: int) -> Case:
    try:
        return Case.model_validate(raw)
    except ValidationError as error:
        raise Refused(_("case %(position)d: %(reason)s") % {"position": position, "reason": explain(error)}) from None
