"""The small form behind a change's button. static/chat/forms.js draws each kind of field."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict, get_args

from django.db.models import Choices
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from pydantic import BaseModel

from orders.address_rules import required_parts
from orders.addresses import country_code, country_names
from orders.changes.ledger import Ledger
from orders.changes.units import MAX_UNITS, alternatives, free_units, price_as
from orders.common.errors import Refused
from orders.common.text import describe_options
from orders.models import Line, Order, PaymentMethod
from orders.money import format_money

Kind = Literal["text", "number", "date", "yes_no", "choice", "address", "units"]
KIND_OF_TYPE: dict[str, Kind] = {"string": "text", "integer": "number", "number": "number", "boolean": "yes_no"}
# From JSON Schema's words to those of an HTML input.
LIMITS = {"minLength": "minlength", "maxLength": "maxlength", "minimum": "min", "maximum": "max"}


class Choice(TypedDict):
    id: str | int | None
    label: str
    selected: NotRequired[bool]


class AddressChoices(TypedDict):
    current: dict[str, str]
    countries: list[str]
    required: dict[str, list[str]]  # The parts that each country needs.


class UnitChoices(TypedDict):
    sku: str
    label: str
    count: int
    choices: list[Choice]


@dataclass
class FormField:
    kind: Kind
    # What the field starts with, or what there is to choose from.
    value: str | float | bool | list[Choice] | AddressChoices | list[UnitChoices] | None = None
    label: Promise | str = ""
    required: bool = False
    limits: dict[str, float | str] = field(default_factory=dict)


Form = dict[str, FormField]


def plain_field(model: type[BaseModel], name: str, label: Promise | str) -> FormField | None:
    """The field that an argument's type calls for. A list or a nested model has none."""
    whole, argument = model.model_json_schema(by_alias=False), model.model_fields[name]
    schema = whole["properties"][name]
    schema = schema.get("anyOf", [{}])[0] | schema
    if "$ref" in schema:
        schema = whole["$defs"][schema["$ref"].rpartition("/")[2]] | schema
    default, required = schema.get("default"), argument.is_required()
    if "enum" in schema or "const" in schema:
        choices = [
            Choice(id=each, label=choice_label(argument.annotation, each), selected=each == default)
            for each in schema.get("enum") or [schema["const"]]
        ]
        blank = [Choice(id=None, label="")] if default is None else []
        return FormField("choice", blank + choices, label, required)
    kind = "date" if schema.get("format") == "date" else KIND_OF_TYPE.get(schema.get("type"))
    if not kind:
        return None
    step = 1 if schema["type"] == "integer" else 0  # A browser's limits are inclusive.
    if "exclusiveMinimum" in schema:
        schema["minimum"] = schema["exclusiveMinimum"] + step
    if "exclusiveMaximum" in schema:
        schema["maximum"] = schema["exclusiveMaximum"] - step
    limits = {attribute: schema[word] for word, attribute in LIMITS.items() if word in schema}
    return FormField(kind, default, label, required, limits | ({"step": "any"} if schema["type"] == "number" else {}))


def choice_label(annotation: object, value: object) -> str:
    """Django's `TextChoices` and `IntegerChoices` have a label for each value."""
    for each in (annotation, *get_args(annotation)):
        if isinstance(each, type) and issubclass(each, Choices) and value in each.values:
            return str(each(value).label)
    return str(value)


def address_choices(address: dict[str, str] | None) -> AddressChoices:
    current = address | {"country": country_code(address["country"])} if address else {}
    countries = sorted(set(country_names().values()))
    return {"current": current, "countries": countries, "required": {code: required_parts(code) for code in countries}}


def variant_choices(order: Order, line: Line, *, same_again: bool) -> list[Choice]:
    """Each at the list price that it would have on this order."""
    if line.unit_price is None:
        return []
    choices: list[Choice] = []
    for variant in alternatives(order, line.sku):
        price = price_as(order, line.unit_price, line.sku, variant)
        if price is not None and (same_again or variant.sku != line.sku):
            name = describe_options(variant.options) or variant.sku
            parts = [name, format_money(price, order.currency), _("on backorder") if variant.backordered else ""]
            choices.append({"id": variant.sku, "label": " · ".join(filter(None, parts))})
    return choices


def unit_choices(order: Order, *, swaps: bool, same_again: bool = False, unshipped: bool = False) -> list[UnitChoices]:
    units: list[UnitChoices] = []
    for reference, line, count in free_units(order, unshipped=unshipped):
        choices = variant_choices(order, line, same_again=same_again) if swaps else []
        if count and (choices or not swaps):
            label = " · ".join(filter(None, [line.name, describe_options(line.options)]))
            units.append({"sku": reference, "label": label, "count": min(count, MAX_UNITS), "choices": choices})
    if not units:
        raise Refused(_("No other variant of these items is available. Please ask for a person."))
    return units


def method_field(ledger: Ledger, methods: list[PaymentMethod]) -> FormField:
    """The method that paid comes first."""
    paid, currency = ledger.choose(None), ledger.order.currency
    choices: list[Choice] = [
        {"id": m.code, "label": str(m) if m.balance is None else f"{m} · {format_money(m.balance, currency)}"}
        for m in sorted(methods, key=lambda method: method.code != paid)
    ]
    return FormField("choice", choices, _("Payment method"))
