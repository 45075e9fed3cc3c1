"""The shop's shipping zones. Only a flat rate that is a plain number is a price: the rest is PHP's to work out."""

import re
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from orders.shops.rates import Price, Shipping, Zone, free_above
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import PICK_UP_METHODS, WooJson, entries, text

PLAIN_NUMBER = re.compile(r"\d{1,9}([.,]\d{1,3})?")
EVERYWHERE_ELSE = 0


def amount_in(value: object) -> Decimal | None:
    """WooCommerce takes a comma for a decimal mark, whatever the shop's own is."""
    typed = str(value or "").strip()
    return Decimal(typed.replace(",", ".")) if PLAIN_NUMBER.fullmatch(typed) else None


def flat_fee(options: WooJson) -> Decimal | None:
    by_class = [value for name, value in options.items() if "class_cost" in name and value]
    return None if any(amount_in(value) != 0 for value in by_class) else amount_in(options.get("cost"))


class ShippingReader:
    def __init__(self) -> None:
        self.shipping = Shipping()
        self.states: dict[str, dict[str, str]] = {}

    @cached_property
    def general(self) -> WooJson:
        return {each["id"]: each.get("value") for each in client.get_all("settings/general")}

    def read(self) -> Shipping:
        if self.general.get("woocommerce_ship_to_countries") == "disabled":
            return self.shipping
        listed = client.get_all("shipping/zones")
        for zone in sorted(listed, key=lambda zone: (zone["id"] == EVERYWHERE_ELSE, zone.get("order"), zone["id"])):
            self.shipping.zones.append(self.zone(zone))
        self.keep_to_countries_served()
        return self.shipping

    def zone(self, given: WooJson) -> Zone:
        name, path = text(given.get("name")) or str(given["id"]), f"shipping/zones/{given['id']}"
        zone = Zone(name, self.prices(name, list(client.get_all(f"{path}/methods"))))
        places = [] if given["id"] == EVERYWHERE_ELSE else entries(client.call("GET", f"{path}/locations")[0])
        for place in map(client.record_in, places):
            match place["type"], place["code"].partition(":"):
                case "country", (country, _colon, _state):
                    zone.countries.append(country)
                case "continent", (continent, _colon, _state):
                    zone.countries += [each["code"] for each in client.get(f"data/continents/{continent}")["countries"]]
                case "state", (country, _colon, state):
                    zone.regions.setdefault(country, []).append(self.state_name(country, state))
                case _ if zone.prices:
                    zone.prices = []
                    message = _("%(zone)s goes by postcode, so no rate is given for its countries.")
                    self.shipping.left_out.append(message % {"zone": name})
        zone.is_everywhere_else = not (zone.countries or zone.regions)
        return zone

    def state_name(self, country: str, code: str) -> str:
        if country not in self.states:
            self.states[country] = {
                str(each["code"]): text(each["name"]) for each in client.get(f"data/countries/{country}")["states"]
            }
        return self.states[country].get(code, code)

    def prices(self, zone: str, methods: list[WooJson]) -> list[Price]:
        prices, minimums, currency = [], [], self.general["woocommerce_currency"]
        for method in methods:
            if not method.get("enabled") or method["method_id"] in PICK_UP_METHODS:
                continue
            title = text(method["title"]) or method["method_id"]
            options = {name: each["value"] for name, each in (method["settings"] or {}).items()}
            fee, minimum = flat_fee(options), amount_in(options.get("min_amount") or "0")
            is_taxed = self.general.get("woocommerce_calc_taxes") == "yes" and options.get("tax_status") == "taxable"
            match method["method_id"], options.get("requires"):
                case "flat_rate", _ if fee is not None:
                    prices.append(Price(title, fee, currency, before_tax=is_taxed and fee > 0))
                case "free_shipping", "" | None:
                    prices.append(Price(title, Decimal(0), currency))
                case "free_shipping", "min_amount" | "either" if minimum is not None:
                    minimums.append(minimum)
                case _:
                    message = _("%(zone)s: “%(method)s” has no fixed price that holds for every order.")
                    self.shipping.left_out.append(message % {"zone": zone, "method": title})
        if minimums and not prices:
            message = _("%(zone)s has no fixed price for orders that are too small for free shipping.")
            self.shipping.left_out.append(message % {"zone": zone})
        free_above(prices, minimums)
        return prices

    def keep_to_countries_served(self) -> None:
        """The general settings can rule out a country that a zone holds."""
        ships, sells = (self.general.get(f"woocommerce_{name}_countries") for name in ("ship_to", "allowed"))
        if ships == "specific" or (not ships and sells == "specific"):
            served = self.countries_in("specific_ship_to" if ships else "specific_allowed")
            for zone in self.shipping.zones:
                zone.countries = [each for each in served if zone.is_everywhere_else or each in zone.countries]
                zone.regions = {country: names for country, names in zone.regions.items() if country in served}
                zone.is_everywhere_else = False
        elif not ships and sells == "all_except":
            self.shipping.zones.insert(0, Zone("", [], self.countries_in("all_except")))

    def countries_in(self, setting: str) -> list[str]:
        return [str(code) for code in entries(self.general.get(f"woocommerce_{setting}_countries"))]
