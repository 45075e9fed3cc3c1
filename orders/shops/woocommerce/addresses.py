"""A new delivery address, within the country and state that the order already has."""

from orders.address_rules import letters, rules_of
from orders.addresses import country_code
from orders.shops.woocommerce.fields import WooJson, full_name


def names_of(region: str, country: str) -> set[str]:
    """`TX` and `Texas` have a name in common, as have `Beijing / 北京` and `北京市`."""
    names = {letters(name) for name in region.split("/")}
    choices = rules_of(country).country_area_choices
    return names | {letters(code) for code, name in choices if names & spellings(name, country)}


def spellings(name: str, country: str) -> set[str]:
    short = (name.split()[0] if name.isascii() else name[:2]) if country == "CN" else name
    return {letters(name), letters(short), letters(name.removesuffix("省"))}


def is_same_state(old: dict[str, str] | None, new: dict[str, str] | None) -> bool:
    if not old or not new:
        return False
    country = country_code(old["country"])
    if country != country_code(new["country"]):
        return False
    return not old.get("region") or bool(names_of(old["region"], country) & names_of(new.get("region", ""), country))


def shipping_fields(order: WooJson, address: dict[str, str]) -> WooJson:
    """WooCommerce merges what it is sent, so a part that the new address lacks is sent blank."""
    old = order["shipping"] if order["shipping"].get("address_1") else order["billing"]
    first, last = old.get("first_name", ""), old.get("last_name", "")
    if address.get("name", full_name(old)) != full_name(old):
        first, _space, last = address["name"].partition(" ")
    return {
        "first_name": first,
        "last_name": last,
        "address_1": " ".join(filter(None, [address.get("district"), address["line1"]])),
        "address_2": address.get("line2", ""),
        "city": address.get("city", ""),
        "postcode": address.get("postal_code", ""),
        "phone": address.get("phone", ""),
        "state": old["state"],
        "country": old["country"],
    }
