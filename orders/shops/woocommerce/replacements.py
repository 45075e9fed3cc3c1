"""A replacement is a new order, priced at only what is still to pay, so it books no revenue or tax that never came."""

from django.utils.translation import gettext as _

from orders.shops.base import ShopOrder, ShopRefused, Write
from orders.shops.woocommerce import client
from orders.shops.woocommerce.editing import before_tax, correct_rounding, has_stock, units_by_line
from orders.shops.woocommerce.fields import MADE_BY, REPLACES, REPLACES_ID, WooJson, item_id_of, meta, options_of
from orders.shops.woocommerce.reading import Reader
from orders.terms import Replacement, ReplacementLine


def replacements_of(original: ShopOrder) -> dict[str, ShopOrder]:
    """The API cannot search by a mark, so this goes through the buyer's orders since the original."""
    native = original.native
    query = {"customer": native["customer_id"], "after": native["date_created_gmt"], "dates_are_gmt": "true"}
    if not native["customer_id"] and native["billing"].get("email"):
        query["search"] = native["billing"]["email"]
    orders = client.get_all("orders", orderby="id", order="asc", **query)
    marked = [order for order in orders if meta(order).get(REPLACES_ID) == original.id]
    return {str(meta(order.native).get(MADE_BY)): order for order in Reader().orders(marked).orders}


def item_to_send(old: WooJson, line: ReplacementLine, replacement: Replacement) -> WooJson:
    """The API would take an order for what is sold out, and let the stock go below zero."""
    names = {"name": line.new.name}
    try:
        if line.new.sku != line.old.sku:
            item = Reader().variations(old["product_id"]).get(line.new.sku) if old["product_id"] else None
        else:
            item = client.get(f"products/{item_id_of(old)}") if item_id_of(old) else None
    except client.Missing:
        item = None
    if not item:
        raise ShopRefused(_("%(name)s is no longer in the shop's catalogue.") % names)
    if not has_stock(item, sum(each.quantity for each in replacement.lines() if each.new.sku == line.new.sku)):
        raise ShopRefused(_("%(name)s is out of stock, so it cannot be sent.") % names)
    return item


def new_line(original: WooJson, old: WooJson, line: ReplacementLine, item: WooJson) -> WooJson:
    total = str(before_tax(line.to_pay, old, original))
    fields = {"product_id": old["product_id"], "quantity": line.quantity, "subtotal": total, "total": total}
    if old.get("variation_id"):
        fields["variation_id"] = item["id"]
    if line.new.sku == line.old.sku:  # What the buyer chose or typed, such as a name to engrave.
        shown = [each for each in old.get("meta_data") or [] if not each["key"].startswith("_")]
        fields["meta_data"] = [{"key": each["key"], "value": each["value"]} for each in shown]
    elif len(options_of(old)) > len(item["attributes"]):
        raise ShopRefused(_("%(name)s was ordered with details that a swap would lose.") % {"name": line.new.name})
    return fields


def send(original: ShopOrder, write: Write) -> None:
    replacement, native = write.terms.replacement, original.native
    assert replacement
    lines = []
    for old, units in units_by_line(original, replacement.units):
        for line in Replacement(units=units).lines():
            lines.append(new_line(native, old, line, item_to_send(old, line, replacement)))
    marks = {MADE_BY: write.key, REPLACES_ID: original.id, REPLACES: original.record["number"]}
    marks |= {name: value for name, value in meta(native).items() if name == "is_vat_exempt"}
    order = {
        "customer_id": native["customer_id"],
        "currency": native["currency"],
        # The API takes no blank for an e-mail address.
        "billing": {part: value for part, value in native["billing"].items() if value},
        "shipping": native["shipping"],
        "line_items": lines,
        "shipping_lines": [
            {"method_id": each["method_id"], "method_title": each.get("method_title", ""), "total": "0"}
            for each in native.get("shipping_lines") or []
            if each["method_id"]
        ],
        "meta_data": [{"key": name, "value": value} for name, value in marks.items()],
        # Paying is what takes the stock, and tells the warehouse. With a difference, the customer does that.
        "set_paid": not replacement.to_pay,
    }
    correct_rounding(client.send("POST", "orders", order), write, replacement.to_pay)
