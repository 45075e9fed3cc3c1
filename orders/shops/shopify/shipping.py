"""The shop's shipping zones, where one set of fixed prices holds for all its goods."""

from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.money import CENT
from orders.shops.rates import Price, Shipping, Zone, free_above
from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.reading import granted_scopes

SCOPE = "read_shipping"
GRAMS = {"GRAMS": Decimal(1), "KILOGRAMS": Decimal(1000), "OUNCES": Decimal("28.3495"), "POUNDS": Decimal("453.592")}


@dataclass
class Offer:
    """A fixed price, and the orders that it is for."""

    price: Price
    min_grams: int
    min_spend: Decimal
    max_spend: Decimal | None

    @property
    def is_free_from_a_minimum(self) -> bool:
        is_for_any_weight = not self.min_grams and self.price.max_weight_grams is None
        return bool(self.min_spend and not self.price.fee and self.max_spend is None and is_for_any_weight)


def read_shipping(client: Client) -> Shipping:
    if SCOPE not in granted_scopes(client):
        return Shipping(left_out=[_("Shipping rates are not read, as the app lacks the read_shipping scope.")])
    pages = list(client.pages("ShippingProfiles"))
    if pages[0]["shop"]["features"]["marketDrivenShipping"]:
        return Shipping(left_out=[_("Shipping rates are not read, as this shop sets them by market.")])
    profiles = [profile for page in pages for profile in page["page"]["nodes"] if is_in_use(profile)]
    nodes = zones_of(client, profiles[0]["id"]) if len(profiles) == 1 else None
    if nodes is None:
        return Shipping(left_out=[_("Shipping rates are not read, as they differ by product or by warehouse.")])
    shipping = Shipping()
    zones = [zone_of(node, shipping.left_out) for node in nodes]
    # A state that is in no zone, or is spelt in an unknown way, must not be quoted the price for abroad.
    zones.append(Zone("", [], [country for zone in zones for country in zone.regions]))
    shipping.zones = sorted(zones, key=lambda zone: zone.is_everywhere_else)
    return shipping


def is_in_use(profile: ShopifyJson) -> bool:
    return bool(profile["default"] or profile["coversAllItems"] or (profile["productVariantsCount"] or {}).get("count"))


def zones_of(client: Client, profile_id: str) -> list[ShopifyJson] | None:
    """`None` if groups of locations each have their own."""
    nodes: list[ShopifyJson] = []
    after = None
    while True:
        groups = client.query("ShippingZones", id=profile_id, after=after)["deliveryProfile"]["profileLocationGroups"]
        if len(groups) != 1:
            return None if groups else []
        page = groups[0]["locationGroupZones"]
        nodes += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return nodes
        after = page["pageInfo"]["endCursor"]


def zone_of(node: ShopifyJson, left_out: list[str]) -> Zone:
    methods, name = node["methodDefinitions"], node["zone"]["name"][:200]
    active = [method for method in methods["nodes"] if method["active"]]
    zone = Zone(name, [])
    unread = list(dict.fromkeys(method["name"] for method in active))
    if not methods["pageInfo"]["hasNextPage"]:
        zone.prices, unread = prices_of(active)
    message = _("%(zone)s: “%(method)s” has no fixed price that holds for every order.")
    left_out += [message % {"zone": name, "method": method} for method in unread]
    for country in node["zone"]["countries"]:
        if country["code"]["restOfWorld"]:
            zone.is_everywhere_else = True
        elif country["provinces"]:  # Shopify lists them alike whether the zone has some or all.
            zone.regions[country["code"]["countryCode"]] = [province["name"] for province in country["provinces"]]
        else:
            zone.countries.append(country["code"]["countryCode"])
    return zone


def offer_of(method: ShopifyJson) -> Offer:
    limits = {}
    for condition in method["methodConditions"]:
        given, is_least = condition["conditionCriteria"], condition["operator"] == "GREATER_THAN_OR_EQUAL_TO"
        amount = Decimal(str(given["value"])) * GRAMS[given["unit"]] if "unit" in given else Decimal(given["amount"])
        limits[condition["field"], "min" if is_least else "max"] = amount
    money, heaviest = method["rateProvider"]["price"], limits.get(("TOTAL_WEIGHT", "max"))
    max_grams = None if heaviest is None else int(heaviest)
    return Offer(
        Price(method["name"][:200], Decimal(money["amount"]), money["currencyCode"], max_grams),
        min_grams=int(limits.get(("TOTAL_WEIGHT", "min"), 0)),
        min_spend=limits.get(("TOTAL_PRICE", "min"), Decimal(0)),
        max_spend=limits.get(("TOTAL_PRICE", "max")),
    )


def prices_of(methods: list[ShopifyJson]) -> tuple[list[Price], list[str]]:
    """With the names of the methods that are left out, such as a carrier's live rates."""
    offers = [offer_of(method) for method in methods if "price" in method["rateProvider"]]
    unread = [method["name"] for method in methods if "price" not in method["rateProvider"]]
    free = [offer for offer in offers if offer.is_free_from_a_minimum]
    prices: list[Price] = []
    # A band here starts where the one below ends, so one that leaves a gap cannot be stated.
    reached: dict[str, int] = {}
    capped: list[Offer] = []
    for offer in sorted((each for each in offers if each not in free), key=lambda each: each.min_grams):
        price = offer.price
        ends_in_free = offer.max_spend is None or any(each.min_spend <= offer.max_spend + CENT for each in free)
        if offer.min_spend or not ends_in_free or offer.min_grams > reached.get(price.method, 0) + 1:
            unread.append(price.method)
            continue
        prices.append(price)
        reached[price.method] = max(reached.get(price.method, 0), price.max_weight_grams or 0)
        if offer.max_spend is not None:
            capped.append(offer)
    minimums = [offer.min_spend for offer in free]
    free_above(prices, minimums)
    for offer in capped:
        offer.price.free_from = min(minimums)
    return prices, list(dict.fromkeys(unread + ([] if prices else [offer.price.method for offer in free])))
