"""Changes an order's address or lines, at the total that the customer agreed to."""

from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.address_rules import is_same_region
from orders.money import round_money, smallest_coin
from orders.pricing import ZERO, portion, swap_price
from orders.shops.base import ShopOrder, ShopRefused, Write
from orders.shops.woocommerce import client
from orders.shops.woocommerce.addresses import shipping_fields
from orders.shops.woocommerce.fields import OWED_BACK, ROUNDING, WRITE_KEY, WooJson, meta, number, options_of
from orders.shops.woocommerce.order_records import discount_fees, paid_for_lines
from orders.shops.woocommerce.reading import Reader, is_on_sale
from orders.shops.woocommerce.taxes import require_same_tax
from orders.terms import Unit, as_billed, price_difference

STORED_PLACES = 6


def units_by_line(order: ShopOrder, units: list[Unit]) -> list[tuple[WooJson, list[Unit]]]:
    skus, grouped = [line["sku"] for line in order.record["lines"]], defaultdict(list)
    for unit in units:
        if unit.old.sku not in skus:
            raise ShopRefused(_("The order no longer holds %(name)s.") % {"name": unit.old.name})
        is_in_place = skus[unit.position : unit.position + 1] == [unit.old.sku]
        grouped[unit.position if is_in_place else skus.index(unit.old.sku)].append(unit)
    return [(order.native["line_items"][position], alike) for position, alike in grouped.items()]


def tax_shares(line: WooJson, order: WooJson) -> list[Decimal]:
    """What each of its rates adds to a price of 1. The line's own sums are rounded too far to say."""
    taxed_by = {tax["id"] for tax in line["taxes"] if number(tax["total"])}
    rates = [each for each in order["tax_lines"] if each["rate_id"] in taxed_by]
    shares: list[Decimal] = []
    for rate in sorted(rates, key=lambda each: bool(each.get("compound"))):
        base = 1 + sum(shares) if rate.get("compound") else 1
        shares.append(base * number(rate.get("rate_percent")) / 100)
    return shares


def before_tax(amount: Decimal, line: WooJson, order: WooJson) -> Decimal:
    """With tax included it stays unrounded, as the cart leaves it. The tax on a rounded one can be a coin out."""
    net = amount / (1 + sum(tax_shares(line, order)))
    return round(net, STORED_PLACES) if order.get("prices_include_tax") else round_money(net, order["currency"])


def with_tax(amount: Decimal, line: WooJson, order: WooJson) -> Decimal:
    taxes = sum(round_money(amount * share, order["currency"]) for share in tax_shares(line, order))
    return round_money(amount, order["currency"]) + taxes


def untaxed_fee(name: str, amount: Decimal) -> WooJson:
    return {"name": name, "total": str(amount), "tax_status": "none"}


def rounding_fee(amount: Decimal, write: Write) -> WooJson:
    return untaxed_fee(_("Rounding"), amount) | {"meta_data": [{"key": ROUNDING, "value": write.key}]}


def save(order: ShopOrder, write: Write, fields: WooJson, total: Decimal) -> None:
    saved = client.send("PUT", f"orders/{order.id}", fields | {"meta_data": [{"key": WRITE_KEY, "value": write.key}]})
    correct_rounding(saved, write, total)


def correct_rounding(saved: WooJson, write: Write, total: Decimal) -> None:
    """WooCommerce has no preview, and a shop can round its tax otherwise than foreseen. A fee puts that back."""
    drift = total - number(saved["total"])
    rows = [row for kind in ("line_items", "fee_lines", "shipping_lines") for row in saved.get(kind) or []]
    roundings = sum(1 + len(row.get("taxes") or []) for row in rows)
    # More than a coin for each is no rounding. Staff are told of any total that is not the agreed one.
    if drift and abs(drift) <= roundings * smallest_coin(saved["currency"]):
        with suppress(ShopRefused):  # The change itself is made.
            client.send("PUT", f"orders/{saved['id']}", {"fee_lines": [rounding_fee(drift, write)]})


def change_address(order: ShopOrder, write: Write) -> None:
    if not write.terms.address or not is_same_region(order.record.get("address"), write.terms.address):
        raise ShopRefused(_("WooCommerce would work out a different tax for the order."))
    shipping = shipping_fields(order.native, write.terms.address)
    require_same_tax(order.native, shipping)
    save(order, write, {"shipping": shipping}, number(order.native["total"]))


def sums_for(paid: Decimal, listed: Decimal, line: WooJson, order: WooJson) -> WooJson:
    """For units that are taxed as `line` is. Its subtotal is what shows a discount."""
    total = before_tax(paid, line, order)
    subtotal = before_tax(listed, line, order) if order.get("prices_include_tax") else listed
    has_discount_fee = any(ROUNDING not in meta(fee) for fee in discount_fees(order))
    is_discounted = has_discount_fee or number(line["subtotal"]) != number(line["total"])
    return {"subtotal": str(max(subtotal, total) if is_discounted else total), "total": str(total)}


def without(order: WooJson, line: WooJson, units: list[Unit]) -> WooJson:
    """A line keeps its old sums unless it is sent new ones."""
    left = line["quantity"] - len(units)
    if not left:
        return {"id": line["id"], "quantity": 0}
    paid = paid_for_lines(order)[line["id"]] - sum(unit.old.charged or ZERO for unit in units)
    listed = number(line["subtotal"]) + (number(line["subtotal_tax"]) if order.get("prices_include_tax") else 0)
    listed = portion(listed, left, line["quantity"], order["currency"])
    return {"id": line["id"], "quantity": left} | sums_for(paid, listed, line, order)


def has_stock(variation: WooJson, count: int) -> bool:
    is_counted = variation.get("manage_stock") and not variation.get("backorders_allowed")
    return is_on_sale(variation) and (not is_counted or (variation.get("stock_quantity") or 0) >= count)


def regular_price(variation: WooJson) -> Decimal:
    return max(number(variation["price"]), number(variation.get("regular_price")))


def costs_as_agreed(unit: Unit, variations: dict[str, WooJson], currency: str) -> bool:
    if not unit.new or unit.old.sku not in variations:
        return False
    old, new = (regular_price(variations[goods.sku]) for goods in (unit.old, unit.new))
    return swap_price(unit.old.charged or ZERO, old, new, currency) == unit.new.charged


def loses_details(unit: Unit) -> bool:
    """A variation for "Any size" does not say which size, and neither would its line."""
    return bool(unit.new and len(unit.old.options) > len(unit.new.options))


def replacements(order: WooJson, line: WooJson, units: list[Unit], all_units: list[Unit]) -> list[WooJson]:
    """New lines, as WooCommerce moves no stock when a line is given another variation."""
    wanted, lines = [unit.new for unit in units if unit.new], []
    variations = Reader().variations(line["product_id"]) if wanted else {}
    for sku, goods in {each.sku: each for each in wanted}.items():
        variation, names = variations.get(sku), {"name": goods.name}
        if not variation or not has_stock(variation, sum(unit.new.sku == sku for unit in all_units if unit.new)):
            raise ShopRefused(_("That variant of %(name)s is out of stock. Choose another.") % names)
        swaps = [unit for unit in units if unit.new and unit.new.sku == sku]
        is_taxed_alike = variation.get("tax_class", "parent") in ("parent", line["tax_class"])
        if not is_taxed_alike or not all(costs_as_agreed(unit, variations, order["currency"]) for unit in swaps):
            raise ShopRefused(_("That variant of %(name)s now has another price or tax.") % names)
        if len(options_of(line)) > len(variation["attributes"]):
            raise ShopRefused(_("%(name)s was ordered with details that a swap would lose.") % names)
        paid = sum((each.charged or ZERO for each in wanted if each.sku == sku), ZERO)
        sums = sums_for(paid, (goods.price or ZERO) * len(swaps), line, order)
        lines.append({"product_id": line["product_id"], "variation_id": variation["id"], "quantity": len(swaps)} | sums)
    return lines


def change_lines(order: ShopOrder, write: Write) -> None:
    units, native = as_billed(write.terms.units), order.native
    saving = -price_difference(units) if native.get("date_paid_gmt") else ZERO
    if saving < 0:
        raise ShopRefused(_("The change needs a further payment."))
    require_same_tax(native)
    changed = {line["id"]: alike for line, alike in units_by_line(order, units)}
    # WooCommerce spreads a negative fee's tax over all other rows, ours included. So the lines take the discount over.
    fees = [{"id": fee["id"], "total": "0"} for fee in discount_fees(native)]
    lines, drift, paid = [], price_difference(units), paid_for_lines(native)
    for line in native["line_items"]:
        alike = changed.get(line["id"], [])
        if alike or fees:
            written = [without(native, line, alike), *replacements(native, line, alike, units)]
            lines += written
            drift += paid[line["id"]] - sum(with_tax(number(each.get("total")), line, native) for each in written)
    if drift:  # Tax is rounded line by line, so the new lines can come to a coin more or less than was agreed.
        fees.append(rounding_fee(drift, write))
    if saving:
        # The total is WooCommerce's only record of what was paid, and its cap on refunds. So it has to stay.
        mark = {"meta_data": [{"key": OWED_BACK, "value": write.key}]}
        fees.append(untaxed_fee(_("Paid for items that were changed or removed"), saving) | mark)
    total = number(native["total"]) + price_difference(units) + saving
    save(order, write, {"line_items": lines, "fee_lines": fees}, total)
