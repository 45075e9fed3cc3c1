from functools import cache

from babel import Locale
from babel.core import get_global
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.common.text import fold
from orders.validation import Key, Label, Record

EVERYDAY_COUNTRY_NAMES = {
    "uk": "GB",
    "america": "US",
    "united states of america": "US",
    "mainland china": "CN",
    "中国大陆": "CN",
    "hong kong": "HK",
    "香港": "HK",
    "macau": "MO",
    "澳门": "MO",
}
NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
ADDRESS_LABELS = {
    "name": _("Recipient"),
    "phone": _("Phone"),
    "country": _("Country"),
    "region": _("Province or state"),
    "city": _("City"),
    "district": _("District"),
    "line1": _("Street and number"),
    "line2": _("Flat, floor or building"),
    "postal_code": _("Postal code"),
    "company": _("Company"),
}


class Address(Record):
    name: Label | None = Field(None, description="The recipient.")
    phone: Label | None = None
    company: Label | None = Field(None, description="Only for a delivery to a business.")
    line1: Key = Field(description="Street and number.")
    line2: Label | None = None
    district: Label | None = Field(None, description="区 or 县, in China.")
    city: Label | None = Field(None, description="Left out only where the country has none, as in Singapore.")
    region: Label | None = Field(None, description="Province or state.")
    postal_code: Label | None = None
    country: Key

    def as_dict(self) -> dict[str, str]:
        return {part: value for part, value in self if value}


@cache
def country_names() -> dict[str, str]:
    """Folded English and Chinese names, each with its ISO code."""
    territories = [item for language in ("en", "zh_Hans") for item in Locale.parse(language).territories.items()]
    return {
        fold(name): code for code, name in territories if code.isalpha() and code not in NOT_COUNTRIES
    } | EVERYDAY_COUNTRY_NAMES


def country_code(country: str) -> str:
    """`US` for `us`, `USA`, `United States` and `美国`."""
    typed = fold(country)
    return country_names().get(typed) or get_global("territory_aliases").get(typed.upper(), [typed.upper()])[0]


def format_address(address: dict[str, str] | None) -> str:
    """One line, in the order that the country's post expects."""
    if not address:
        return ""

    def join(separator: str, *parts: str) -> str:
        return separator.join(address[part] for part in parts if address.get(part))

    code = country_code(address["country"])
    if code == "CN":
        place = join(" ", "region", "city", "district", "line1", "line2", "company", "postal_code")
    else:
        country = Locale.parse(to_locale(get_language())).territories.get(code, address["country"])
        pieces = [
            join(", ", "company", "line1", "line2", "district", "city"),
            join(" ", "region", "postal_code"),
            country,
        ]
        place = ", ".join(filter(None, pieces))
    return " · ".join(filter(None, [join(" ", "name", "phone"), place]))
