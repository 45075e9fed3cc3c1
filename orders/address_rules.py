"""What a country's post needs in a new address. Google's address data has the rules."""

import re
from functools import cache

import pycountry
from django.utils.translation import gettext as _
from i18naddress import ValidationRules, get_validation_rules

from orders.addresses import ADDRESS_LABELS, Address, country_code, country_names
from orders.common.errors import Refused
from orders.common.text import fold

PARTS = {"country_area": "region", "city": "city", "street_address": "line1", "postal_code": "postal_code"}
# The data asks for these, but couriers there deliver without them and few people give them.
SELDOM_GIVEN = {"CN": "postal_code", "HK": "region"}
# Cities that are provinces too, and so are named once.
MUNICIPALITIES = ("北京", "上海", "天津", "重庆", "重慶", "beijing", "shanghai", "tianjin", "chongqing")
# The countries whose regions are checked by name, with the names that the data lacks. Elsewhere, people spell a
# region in too many ways to refuse one.
OTHER_REGION_NAMES = {
    "AU": "",
    "CA": "newfoundland pei",
    "US": "washingtondc",
    "CN": "innermongolia tibet macao 廣東 廣西 江蘇 遼寧 雲南 貴州 陝西 甘肅 寧夏 內蒙 黑龍 山東 重慶 臺灣 台灣 澳門",
}


@cache
def rules_of(country: str) -> ValidationRules:
    try:
        return get_validation_rules({"country_code": country})
    except ValueError:  # A few territories, such as the Canary Islands, have no rules of their own.
        return get_validation_rules({})


def required_parts(country: str) -> list[str]:
    required = rules_of(country).required_fields
    # Few people name a province that the city implies, as with Madrid or Seoul.
    optional = (SELDOM_GIVEN.get(country), None if country in OTHER_REGION_NAMES else "region")
    return [part for name, part in PARTS.items() if name in required and part not in optional]


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def is_region(typed: str, country: str) -> bool:
    if country not in OTHER_REGION_NAMES:
        return True
    names = [name for choice in rules_of(country).country_area_choices for name in choice]
    others = OTHER_REGION_NAMES[country].split()
    if country == "CN":
        # A province is known by how it starts: 广西 for 广西壮族自治区, and Zhejiang for Zhejiang Sheng.
        starts = [letters(short_name(name, country)) for name in names]
        return letters(typed).startswith((*starts, *others))
    return letters(typed) in (*map(letters, names), *others)


@cache
def spellings_of_regions(country: str) -> list[set[str]]:
    """A set for each region that the post or ISO 3166-2 knows, such as `co`, `cork`, `cocork` and `countycork`."""
    postal = rules_of(country).country_area_choices
    regions = [{code, name, short_name(name, country), name.removesuffix("省")} for code, name in postal]
    first_words = {name.split()[0] for _code, name in postal}
    title = first_words.pop() if len(first_words) == 1 else ""  # Every Irish county starts with "Co."
    for region in pycountry.subdivisions.get(country_code=country) or []:
        name, kind = region.name, region.type
        regions.append({region.code.partition("-")[2], name, title + name, f"{kind} {name}", f"{name} {kind}"})
    return [set(map(letters, names)) for names in regions]


def short_name(name: str, country: str) -> str:
    if country != "CN":
        return name
    return name.split()[0] if name.isascii() else name[:2]


def names_of(region: str, country: str) -> set[str]:
    """A shop may give two at once, as in `Beijing / 北京`."""
    given = {letters(name) for name in region.split("/")}
    return given.union(*(names for names in spellings_of_regions(country) if names & given))


def is_same_region(old: dict[str, str] | None, new: dict[str, str] | None) -> bool:
    """Whether two addresses are in one country and, if the old one names a state, in that state."""
    if not old or not new:
        return False
    country = country_code(old["country"])
    if country != country_code(new["country"]):
        return False
    return not old.get("region") or bool(names_of(old["region"], country) & names_of(new.get("region", ""), country))


def is_postal_code(typed: str, country: str) -> bool:
    """Only its shape: which codes belong to which state changes faster than the data does."""
    rules = rules_of(country)
    code = fold(typed).upper().removeprefix(rules.postal_code_prefix).lstrip("〒 ")
    groups = re.findall(r"\w+", code)
    spellings = [code, *(separator.join(groups) for separator in ("", " ", "-"))]
    if len(groups) == 1:
        spellings += [code[:cut] + separator + code[cut:] for cut in range(1, len(code)) for separator in " -"]
    return all(any(map(shape.fullmatch, spellings)) for shape in rules.postal_code_matchers)


def check_address(address: Address) -> None:
    """Refuses it with every part that is at fault."""
    country, given = country_code(address.country), address.as_dict()
    if country not in country_names().values():
        raise Refused(_("%(country)s is not a country that we know. Use its full name.") % {"country": address.country})
    missing = [part for part in required_parts(country) if part not in given]
    needs_a_place = "country_area" in rules_of(country).required_fields and SELDOM_GIVEN.get(country) != "region"
    if needs_a_place and not {"region", "city"} & {*given, *missing}:
        missing.append("city")
    if country == "CN" and letters(address.region or address.city or "").startswith(MUNICIPALITIES):
        missing = []
    faults = [_("%(field)s is missing.") % {"field": ADDRESS_LABELS[part]} for part in missing]
    if address.region and not is_region(address.region, country):
        faults.append(_("Province or state “%(typed)s” is not one of that country's.") % {"typed": address.region})
    if address.postal_code and not is_postal_code(address.postal_code, country):
        message = _("Postal code “%(typed)s” does not fit that country, where one looks like %(example)s.")
        faults.append(message % {"typed": address.postal_code, "example": rules_of(country).postal_code_examples[0]})
    if address.phone and not 6 <= len(re.findall(r"\d", address.phone)) <= 20:
        faults.append(_("The phone number is not complete."))
    if faults:
        raise Refused(" ".join(faults))
