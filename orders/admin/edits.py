"""Values in the shop format, such as an edit's old and new ones, put into words."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.formats import localize
from django.utils.text import capfirst
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from orders.addresses import format_address
from orders.common.text import describe_options
from orders.models import Shipment
from orders.models.parcels import CARRIER_NAMES
from orders.money import MoneyField, format_money

NOTHING = "—"
Model = type[models.Model]


def field_of(model: Model, name: str) -> Any:
    return next((field for field in model._meta.get_fields() if field.name == name), None)


def label(model: Model, name: str) -> str:
    field = field_of(model, name)
    if not field:
        return name
    return str(capfirst(field.related_model._meta.verbose_name_plural if field.one_to_many else field.verbose_name))


def in_words(model: Model, name: str, value: Any, currency: str) -> str:
    field = field_of(model, name)
    if value in (None, [], {}):
        return NOTHING
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if name == "items":
        return ", ".join(" → ".join(filter(None, [item["sku"], item.get("new_sku")])) for item in value)
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(field, MoneyField):
        return format_money(value, currency)
    if isinstance(field, models.DateTimeField):
        return str(localize(localtime(datetime.fromisoformat(value))))
    if isinstance(value, dict):
        return format_address(value) if name == "address" else describe_options(value)
    if model is Shipment:  # Its status and carrier may be any word of the shop's, so the fields have no choices.
        return str({"status": dict(Shipment.Status.choices), "carrier": CARRIER_NAMES}.get(name, {}).get(value, value))
    return str(dict(getattr(field, "flatchoices", [])).get(value, value))


def summary(model: Model, entry: Mapping[str, object], currency: str) -> str:
    currency = str(entry.get("currency", currency))
    return ", ".join(
        f"{label(model, name)} {in_words(model, name, entry[name], currency)}"
        for name in names_in(model, entry)
        if not field_of(model, name).one_to_many
    )


def names_in(model: Model, data: Mapping[str, object]) -> list[str]:
    """In the model's order, since Postgres does not keep that of a JSON object."""
    names = [field.name for field in model._meta.fields] + [part.name for part in model._meta.related_objects]
    return [name for name in names if name in data]


def differences(
    model: Model, old: Mapping[str, object], new: Mapping[str, object], currency: str = ""
) -> Iterator[tuple[str, str]]:
    was, now = str(old.get("currency", currency)), str(new.get("currency", currency))
    for name in names_in(model, {**old, **new}):
        before, after = old.get(name), new.get(name)
        if before == after:
            continue
        field = field_of(model, name)
        if field.one_to_many:
            for part, text in list_differences(field.related_model, entries_in(before), entries_in(after), now):
                yield f"{label(model, name)} · {part}", text
        else:
            yield label(model, name), f"{in_words(model, name, before, was)} → {in_words(model, name, after, now)}"


def entries_in(value: object) -> list[Mapping[str, object]]:
    return value if isinstance(value, list) else []


def list_differences(
    model: Model, old: list[Mapping[str, object]], new: list[Mapping[str, object]], currency: str
) -> Iterator[tuple[str, str]]:
    removed, added = [], list(new)
    for entry in old:
        if entry in added:
            added.remove(entry)
        else:
            removed.append(entry)
    for entry in removed:
        edited = next((each for each in added if title(each) == title(entry)), None)
        if edited:
            added.remove(edited)
            for name, text in differences(model, entry, edited, currency):
                yield " · ".join(filter(None, [title(entry), name])), text
        else:
            yield _("Removed"), summary(model, entry, currency)
    for entry in added:
        yield _("Added"), summary(model, entry, currency)


def title(entry: Mapping[str, object]) -> str:
    """What tells a line, a parcel or a payment method from the others in its list."""
    return str(entry.get("name") or entry.get("tracking_number") or entry.get("id", ""))
