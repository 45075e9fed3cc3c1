"""What it costs to send something somewhere."""

import re
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.address_rules import names_of
from orders.addresses import country_code
from orders.common.errors import NotFound, Refused
from orders.common.text import fold
from orders.models import ShippingRate

REGION_SUFFIX = re.compile(r"(省|市|(维吾尔|壮族|回族)?自治区|特别行政区| province| autonomous region)$")


@dataclass(frozen=True)
class Basket:
    value: Decimal
    currency: str
    weight_grams: int


def region_key(region: str) -> str:
    return REGION_SUFFIX.sub("", fold(region))


def is_among(region: str, regions: list[str], country: str) -> bool:
    if region_key(region) in map(region_key, regions):
        return True
    names = names_of(region, country)
    return bool(region) and any(names & names_of(other, country) for other in regions)


def rates_to(*, country: str, region: str = "", only_the_owners: bool = False) -> list[ShippingRate]:
    """The bands of the narrowest zone that holds the place, lightest first. The owner's go before the shop's."""
    code = country_code(country)
    rates = ShippingRate.objects.filter(from_shop=False) if only_the_owners else ShippingRate.objects.all()
    by_region = [rate for rate in rates if rate.from_shop and rate.regions and code in rate.countries]

    def closeness(rate: ShippingRate) -> int:
        if rate.countries and code not in map(country_code, rate.countries):
            return 0
        if code in map(country_code, rate.except_countries or []):
            return 0
        if rate.regions:
            return 3 if is_among(region, rate.regions, code) else 0
        if rate.from_shop and by_region and not region:
            return 0  # It is the price for only some of the country.
        return 2 if rate.countries else 1

    ranked = [((closeness(rate), not rate.from_shop), rate) for rate in rates if closeness(rate)]
    if not ranked and by_region and not region:
        raise NotFound(_("Shipping to %(place)s goes by province or state. Which is it?") % {"place": country})
    if not ranked:
        raise NotFound(_("The shop has no shipping rate for %(place)s.") % {"place": f"{country} {region}".strip()})
    best = max(rank for rank, _rate in ranked)
    return [rate for rank, rate in ranked if rank == best]


def quote(*, rates: list[ShippingRate], basket: Basket) -> tuple[Decimal, ShippingRate]:
    """By the cheapest method."""
    usable = [rate for rate in rates if basket.currency in ("", rate.currency)]
    if not usable:
        raise Refused(
            _("The shop has no shipping rate in %(currency)s for this place.") % {"currency": basket.currency}
        )
    by_method: dict[str, tuple[Decimal, ShippingRate]] = {}
    for rate in usable:
        if rate.max_weight_grams is None or basket.weight_grams <= rate.max_weight_grams:
            is_free = rate.free_from is not None and basket.value >= rate.free_from
            by_method.setdefault(rate.method, (Decimal("0.00") if is_free else rate.fee, rate))
    if not by_method:
        raise Refused(_("At %(grams)d g this is heavier than the shop's rates cover.") % {"grams": basket.weight_grams})
    return min(by_method.values(), key=lambda quoted: quoted[0])
