"""What a refund is for, line by line. WooCommerce takes tax off its reports only for the lines that a refund names."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise

from orders.money import round_money
from orders.pricing import ZERO, portion
from orders.shops.base import ShopOrder, Write
from orders.shops.woocommerce.editing import units_by_line
from orders.shops.woocommerce.fields import OWED_BACK, WooJson, meta, number

# The edit has taken its units and their tax off the order.
EDITS = ("change_order_items", "remove_order_items")


@dataclass(frozen=True)
class Charge:
    """An item, a fee or the shipping."""

    id: int
    quantity: int
    total: Decimal  # With its tax.
    taxes: dict[int, Decimal]  # By the ID of the rate.


def charge_of(line: WooJson, refunded: list[WooJson]) -> Charge:
    """What is left of it after the `refunded` lines, whose numbers are negative."""
    taxes: dict[int, Decimal] = {}
    for tax in (tax for each in (line, *refunded) for tax in each.get("taxes") or []):
        taxes[tax["id"]] = taxes.get(tax["id"], ZERO) + number(tax["total"])
    total = sum((number(each.get("total")) + number(each.get("total_tax")) for each in (line, *refunded)), ZERO)
    return Charge(line["id"], sum(each.get("quantity", 0) for each in (line, *refunded)), total, taxes)


def lines_of(record: WooJson) -> list[WooJson]:
    return [line for kind in ("line_items", "fee_lines", "shipping_lines") for line in record.get(kind) or []]


def charges_left(order: WooJson) -> list[Charge]:
    refunded = [line for refund in order["refunds"] for line in lines_of(refund)]
    return [
        charge_of(line, [each for each in refunded if str(meta(each).get("_refunded_item_id")) == str(line["id"])])
        for line in lines_of(order)
        if OWED_BACK not in meta(line)
    ]


def refund_line(charge: Charge, share: Decimal, quantity: int, currency: str) -> WooJson:
    part = share / charge.total if charge.total else ZERO
    taxes = {rate: round_money(tax * part, currency) for rate, tax in charge.taxes.items()}
    return {
        "id": charge.id,
        "quantity": quantity,
        "refund_total": float(share - sum(taxes.values())),
        "refund_tax": [{"id": rate, "refund_total": float(tax)} for rate, tax in taxes.items()],
    }


def spread(amount: Decimal, charges: list[Charge], currency: str, *, with_units: bool) -> list[WooJson]:
    """In proportion, and to the coin. A discount that was given as a negative fee takes a negative share."""
    whole = sum(charge.total for charge in charges)
    if whole <= 0:
        return []
    running_totals = accumulate((charge.total for charge in charges), initial=ZERO)
    marks = [round_money(amount * so_far / whole, currency) for so_far in running_totals]
    lines = []
    for charge, (start, end) in zip(charges, pairwise(marks), strict=True):
        quantity = max(0, charge.quantity) if with_units else 0
        if quantity or end != start:
            lines.append(refund_line(charge, end - start, quantity, currency))
    return lines


def goodwill_lines(order: ShopOrder, amount: Decimal, *, only_goods: bool = False) -> list[WooJson]:
    """They name no units, as the customer keeps the goods."""
    goods = {item["id"] for item in order.native["line_items"]}
    charges = [charge for charge in charges_left(order.native) if charge.id in goods or not only_goods]
    # WooCommerce takes away the download of any line that a refund names.
    items = zip(order.native["line_items"], order.record["lines"], strict=True)
    downloads = {item["id"] for item, line in items if line.get("digital")}
    others = [charge for charge in charges if charge.id not in downloads]
    is_enough = sum(charge.total for charge in others) >= amount
    return spread(amount, others if is_enough else charges, order.record["currency"], with_units=False)


def returned_lines(order: ShopOrder, write: Write, amount: Decimal) -> list[WooJson]:
    """Staff may have set another amount than the units cost, so each line takes its share of that."""
    units, currency, lines = write.terms.units, order.record["currency"], []
    worth = sum((unit.old.charged or ZERO for unit in units), ZERO)
    for line, alike in units_by_line(order, units):
        share = portion(min(amount, worth), sum(unit.old.charged or ZERO for unit in alike), worth, currency)
        lines.append(refund_line(charge_of(line, []), share, len(alike), currency))
    return lines


def refunded_lines(order: ShopOrder, write: Write, amount: Decimal) -> list[WooJson]:
    if write.follows in EDITS:
        return []
    if write.follows == "apply_discount_code":
        return goodwill_lines(order, amount, only_goods=True)
    if write.follows == "cancel_order":
        return spread(amount, charges_left(order.native), order.record["currency"], with_units=True)
    return returned_lines(order, write, amount) if write.terms.units else goodwill_lines(order, amount)
