"""A new delivery address, within the country and state that the order already has."""

from orders.shops.woocommerce.fields import WooJson, full_name


def shipping_fields(order: WooJson, address: dict[str, str]) -> WooJson:
    """WooCommerce merges what it is sent, so a part that the new address lacks is sent blank."""
    old = order["shipping"] if order["shipping"].get("address_1") else order["billing"]
    first, last = old.get("first_name", ""), old.get("last_name", "")
    if address.get("name", full_name(old)) != full_name(old):
        first, _space, last = address["name"].partition(" ")
    return {
        "first_name": first,
        "last_name": last,
        "company": address.get("company", ""),
        "address_1": " ".join(filter(None, [address.get("district"), address["line1"]])),
        "address_2": address.get("line2", ""),
        "city": address.get("city", ""),
        "postcode": address.get("postal_code", ""),
        "phone": address.get("phone", ""),
        "state": old["state"],
        "country": old["country"],
    }
