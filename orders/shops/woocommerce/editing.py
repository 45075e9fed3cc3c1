"""Changes an order's address or lines, at the total that the customer agreed to."""

from collections import defaultdict
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.address_rules import is_same_region
from orders.money import round_money
from orders.pricing import ZERO, portion
from orders.shops.base import ShopOrder, ShopRefused, Write
from orders.shops.woocommerce import client
from orders.shops.woocommerce.addresses import shipping_fields
from orders.shops.woocommerce.fields import OWED_BACK, WRITE_KEY, WooJson, charged, number, options_of
from orders.shops.woocommerce.reading import Reader, is_on_sale
from orders.shops.woocommerce.taxes import require_same_tax
from orders.terms import Unit, price_difference


def units_by_line(order: ShopOrder, units: list[Unit]) -> list[tuple[WooJson, list[Unit]]]:
    skus, grouped = [line["sku"] for line in order.record["lines"]], defaultdict(list)
    for unit in units:
        if unit.old.sku not in skus:
            raise ShopRefused(_("The order no longer holds %(name)s.") % {"name": unit.old.name})
        is_in_place = skus[unit.position : unit.position + 1] == [unit.old.sku]
        grouped[unit.position if is_in_place else skus.index(unit.old.sku)].append(unit)
    return [(order.native["line_items"][position], alike) for position, alike in grouped.items()]


def before_tax(amount: Decimal, line: WooJson, currency: str) -> Decimal:
    return round_money(amount * number(line["total"]) / charged(line), currency) if charged(line) else amount


def untaxed_fee(name: str, amount: Decimal) -> WooJson:
    return {"name": name, "total": str(amount), "tax_status": "none"}


def save(order: ShopOrder, write: Write, fields: WooJson) -> None:
    client.send("PUT", f"orders/{order.id}", fields | {"meta_data": [{"key": WRITE_KEY, "value": write.key}]})


def change_address(order: ShopOrder, write: Write) -> None:
    if not write.terms.address or not is_same_region(order.record.get("address"), write.terms.address):
        raise ShopRefused(_("WooCommerce would work out a different tax for the order."))
    shipping = shipping_fields(order.native, write.terms.address)
    require_same_tax(order.native, shipping)
    save(order, write, {"shipping": shipping})


def without(line: WooJson, units: list[Unit], currency: str) -> WooJson:
    """A line keeps its old sums unless it is sent new ones."""
    left = line["quantity"] - len(units)
    if not left:
        return {"id": line["id"], "quantity": 0}
    subtotal = portion(number(line["subtotal"]), left, line["quantity"], currency)
    total = before_tax(charged(line) - sum(unit.old.charged or ZERO for unit in units), line, currency)
    return {"id": line["id"], "quantity": left, "subtotal": str(max(subtotal, total)), "total": str(total)}


def has_stock(variation: WooJson, count: int) -> bool:
    is_counted = variation.get("manage_stock") and not variation.get("backorders_allowed")
    return is_on_sale(variation) and (not is_counted or (variation.get("stock_quantity") or 0) >= count)


def replacements(line: WooJson, units: list[Unit], all_units: list[Unit], currency: str) -> list[WooJson]:
    """New lines, as WooCommerce moves no stock when a line is given another variation."""
    wanted, lines = [unit.new for unit in units if unit.new], []
    variations = Reader().variations(line["product_id"]) if wanted else {}
    for sku, goods in {each.sku: each for each in wanted}.items():
        variation, names = variations.get(sku), {"name": goods.name}
        if not variation or not has_stock(variation, sum(unit.new.sku == sku for unit in all_units if unit.new)):
            raise ShopRefused(_("That variant of %(name)s is out of stock. Choose another.") % names)
        is_taxed_alike = variation.get("tax_class", "parent") in ("parent", line["tax_class"])
        if round_money(number(variation["price"]), currency) != goods.price or not is_taxed_alike:
            raise ShopRefused(_("That variant of %(name)s now has another price or tax.") % names)
        if len(options_of(line)) > len(variation["attributes"]):
            raise ShopRefused(_("%(name)s was ordered with details that a swap would lose.") % names)
        alike = [each for each in wanted if each.sku == sku]
        total = before_tax(sum((each.charged or ZERO for each in alike), ZERO), line, currency)
        undiscounted = number(line["subtotal"]) / number(line["total"]) if number(line["total"]) else 1
        sums = {"subtotal": str(round_money(total * undiscounted, currency)), "total": str(total)}
        lines.append({"product_id": line["product_id"], "variation_id": variation["id"], "quantity": len(alike)} | sums)
    return lines


def rounding(order: WooJson, line: WooJson, units: list[Unit], written: list[WooJson]) -> Decimal:
    """Tax is rounded line by line, so the new lines can come to a coin more or less than was agreed."""
    taxed_by = {tax["id"] for tax in line["taxes"] if number(tax["total"])}
    rates = [number(each.get("rate_percent")) / 100 for each in order["tax_lines"] if each["rate_id"] in taxed_by]

    def with_tax(each: WooJson) -> Decimal:
        amount = number(each.get("total"))
        return amount + sum(round_money(amount * rate, order["currency"]) for rate in rates)

    if with_tax(line) != charged(line):  # The shop works it out another way. Staff are told if the total is off.
        return ZERO
    return charged(line) + price_difference(units) - sum(map(with_tax, written))


def change_lines(order: ShopOrder, write: Write) -> None:
    units, currency = write.terms.units, order.record["currency"]
    saving = -price_difference(units) if order.native.get("date_paid_gmt") else ZERO
    if saving < 0:
        raise ShopRefused(_("The change needs a further payment."))
    require_same_tax(order.native)
    lines, fees, drift = [], [], ZERO
    for line, alike in units_by_line(order, units):
        written = [without(line, alike, currency), *replacements(line, alike, units, currency)]
        lines += written
        drift += rounding(order.native, line, alike, written)
    if drift:
        fees.append(untaxed_fee(_("Rounding"), drift))
    if saving:
        # The total is WooCommerce's only record of what was paid, and its cap on refunds. So it has to stay.
        mark = {"meta_data": [{"key": OWED_BACK, "value": write.key}]}
        fees.append(untaxed_fee(_("Paid for items that were changed or removed"), saving) | mark)
    save(order, write, {"line_items": lines, "fee_lines": fees})
