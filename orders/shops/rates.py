"""A shop's shipping zones as our rates. Where the shop states no plain price, there is no rate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from django.db import transaction

from orders.models import ShippingRate
from orders.store import writer
from orders.store.records import RateRecord
from orders.store.writer import Entry, Source


@dataclass
class Price:
    method: str
    fee: Decimal
    currency: str
    max_weight_grams: int | None = None
    free_from: Decimal | None = None
    before_tax: bool = False


@dataclass
class Zone:
    name: str
    prices: list[Price]
    countries: list[str] = field(default_factory=list)
    # For each country that it holds only in part, the names of its provinces or states.
    regions: dict[str, list[str]] = field(default_factory=dict)
    is_everywhere_else: bool = False


@dataclass
class Shipping:
    # Of those that hold a place, the first applies.
    zones: list[Zone] = field(default_factory=list)
    # Sentences for the owner, about what could not be read as a rate.
    left_out: list[str] = field(default_factory=list)


def free_above(prices: list[Price], minimums: list[Decimal]) -> None:
    """Free shipping is a method of its own in a shop. Here it is where the cheapest method stops costing anything."""
    if prices and minimums:
        cheapest = min(prices, key=lambda price: price.fee).method
        for price in prices:
            if price.method == cheapest:
                price.free_from = min(minimums)


def rates_in(zones: Iterable[Zone]) -> Iterator[dict[str, object]]:
    """A zone with no price still holds its places, or a wider zone's price would be quoted for them."""
    taken: set[str] = set()
    taken_regions: set[tuple[str, str]] = set()
    unpriced: set[str] = set()
    for zone in zones:
        places: list[dict[str, object]] = []
        countries = [country for country in zone.countries if country not in taken | unpriced]
        if countries:
            places.append({"countries": countries})
        for country, regions in zone.regions.items():
            free = [region for region in regions if (country, region) not in taken_regions]
            if free and country not in taken:
                places.append({"countries": [country], "regions": free})
            taken_regions.update((country, region) for region in regions)
        if zone.is_everywhere_else:
            places.append({"except_countries": sorted(unpriced) or None})
        for place in places:
            for price in zone.prices:
                yield {"zone": zone.name, **place, **vars(price), "before_tax": price.before_tax or None}
        if zone.is_everywhere_else:
            return
        taken.update(zone.countries)
        if not zone.prices:
            unpriced.update(zone.countries, zone.regions)


@transaction.atomic
def store_rates(shipping: Shipping) -> None:
    """They replace those read before. The owner's own stay."""
    records = [
        RateRecord.model_validate({"id": f"shop:{position}", **rate})
        for position, rate in enumerate(rates_in(shipping.zones), 1)
    ]
    ShippingRate.objects.filter(from_shop=True).delete()
    writer.write_rates([Entry(record, Source(from_shop=True)) for record in records])
