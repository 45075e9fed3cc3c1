"""Settings that are picked from a list."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from django import forms
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from orders.changes import CHANGES
from orders.common.settings import kinds
from orders.common.settings.setting import Setting
from support_bot.llm import PROVIDERS

REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def one_of(setting: Setting, text: str) -> forms.Field:
    chosen, options = str(setting.kind.parse(text)), options_for(setting)
    # `configure` takes more than is listed, such as a zone's former name.
    options.setdefault(chosen, chosen)
    return forms.ChoiceField(choices=list(options.items()), initial=chosen)


def options_for(setting: Setting) -> dict[str, Any]:
    match setting.kind.control:
        case "zone":
            return {zone: zone.replace("_", " ").replace("/", " / ") for zone in zones()}
        case "currency":
            locale = to_locale(get_language())
            names = {code: f"{code} · {get_currency_name(code, locale=locale)}" for code in currencies()}
            return {"": _("That of most orders")} | names
        case "provider":
            return {"": _("Automatic")} | {name: name for name in PROVIDERS} | dict(setting.choices)
        case _:
            return dict(setting.choices)


@cache
def zones() -> list[str]:
    return ["UTC", *sorted(zone for zone in available_timezones() if zone.partition("/")[0] in REGIONS)]


@cache
def currencies() -> list[str]:
    """Those in use somewhere."""
    countries = get_global("territory_currencies")
    return sorted({code for country in countries for code in get_territory_currencies(country)})


class ChangesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, text: str) -> None:
        labels = [(name, change.label) for name, change in CHANGES.items()]
        super().__init__(choices=labels, initial=",".join(sorted(set(kinds.split(text)))))

    def prepare_value(self, value: str | list[str]) -> list[str]:
        return kinds.split(value) if isinstance(value, str) else value

    def clean(self, value: str | list[str]) -> str:
        return ",".join(sorted(set(super().clean(self.prepare_value(value)))))
