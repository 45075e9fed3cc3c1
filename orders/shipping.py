"""What it costs to send something somewhere."""

import re
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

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


def rates_to(*, country: str, region: str = "") -> list[ShippingRate]:
    """The bands of the narrowest zone that holds the place, lightest first."""
    code, key = country_code(country), region_key(region)

    def closeness(rate: ShippingRate) -> int:
        if rate.countries and code not in map(country_code, rate.countries):
            return 0
        if rate.regions:
            return 3 if key in map(region_key, rate.regions) else 0
        return 2 if rate.countries else 1

    ranked = [(closeness(rate), rate) for rate in ShippingRate.objects.all()]
    best = max((rank for rank, _rate in ranked), default=0)
    if not best:
        raise NotFound(_("The shop has no shipping rate for %(place)s.") % {"place": f"{country} {region}".strip()})
    return [rate for rank, rate in ranked if rank == best]


def quote(*, rates: list[ShippingRate], basket: Basket) -> tuple[Decimal, ShippingRate]:
    usable = [rate for rate in rates if basket.currency in ("", rate.currency)]
    if not usable:
        raise Refused(
            _("The shop has no shipping rate in %(currency)s for this place.") % {"currency": basket.currency}
        )
    for rate in usable:
        if rate.max_weight_grams is None or basket.weight_grams <= rate.max_weight_grams:
            is_free = rate.free_from is not None and basket.value >= rate.free_from
            return Decimal("0.00") if is_free else rate.fee, rate
    raise Refused(_("At %(grams)d g this is heavier than the shop's rates cover.") % {"grams": basket.weight_grams})
