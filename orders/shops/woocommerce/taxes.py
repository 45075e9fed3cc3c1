"""WooCommerce works an order's tax out again, at today's rates, whenever its address or lines are written."""

from contextlib import suppress
from fnmatch import fnmatchcase

from django.utils.translation import gettext as _

from orders.shops.base import ShopRefused
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, is_picked_up, meta, number

MAX_RATES = 2000


def covers_postcode(pattern: str, postcode: str) -> bool:
    pattern, postcode = (each.upper().replace(" ", "").replace("-", "") for each in (pattern, postcode))
    low, is_range, high = pattern.partition("...")
    return low <= postcode[: len(high)] <= high if is_range else fnmatchcase(postcode, pattern)


def applies(rate: WooJson, place: WooJson) -> bool:
    postcodes, cities = rate.get("postcodes") or [], [city.upper() for city in rate.get("cities") or []]
    return (
        all(rate[part].upper() in ("", place.get(part, "").upper()) for part in ("country", "state"))
        and (not postcodes or any(covers_postcode(each, place.get("postcode", "")) for each in postcodes))
        and (not cities or place.get("city", "").upper() in cities)
    )


def is_unchanged(order: WooJson, rates: list[WooJson], old: WooJson, new: WooJson) -> bool:
    classes = {line["tax_class"] or "standard" for line in order["line_items"]}
    before, after = ({rate["id"]: rate for rate in rates if applies(rate, place)} for place in (old, new))
    paid = {line["rate_id"]: number(line.get("rate_percent")) for line in order["tax_lines"]}
    if before != after or any(key not in after or number(after[key]["rate"]) != paid[key] for key in paid):
        return False
    # One rate of each class and priority is charged. If none of them was, it has been added since.
    due = {(rate["class"], rate["priority"]) for rate in after.values() if number(rate["rate"])}
    return {slot for slot in due if slot[0] in classes} <= {(after[k]["class"], after[k]["priority"]) for k in paid}


def shop_address() -> WooJson:
    settings = {each["id"]: each["value"] for each in client.get_all("settings/general")}
    country, _colon, state = settings["woocommerce_default_country"].partition(":")
    postcode, city = settings["woocommerce_store_postcode"], settings["woocommerce_store_city"]
    return {"country": country, "state": state, "postcode": postcode or "", "city": city or ""}


def taxed_at(order: WooJson, moved_to: WooJson) -> tuple[WooJson, WooJson]:
    """The place whose rates apply, before and after. A pick-up is taxed where the shop is."""
    basis = "shipping"
    with suppress(client.Missing):
        basis = client.get("settings/tax/woocommerce_tax_based_on")["value"]
    if basis == "base" or is_picked_up(order):
        place = shop_address()
        return place, place
    if basis == "billing":
        return order["billing"], order["billing"]
    place = order["shipping"] if order["shipping"].get("country") else order["billing"]
    return place, place | moved_to


def require_same_tax(order: WooJson, moved_to: WooJson | None = None) -> None:
    if meta(order).get("is_vat_exempt") == "yes" and not number(order["total_tax"]):
        return
    try:
        first = client.get_page("taxes")
    except client.Missing:
        return
    if first.total > MAX_RATES:
        raise ShopRefused(_("The shop has too many tax rates to tell whether this would change the order's tax."))
    rates = first.records if first.total <= len(first.records) else list(client.get_all("taxes"))
    if not is_unchanged(order, rates, *taxed_at(order, moved_to or {})):
        raise ShopRefused(_("WooCommerce would work out a different tax for the order."))
