"""An order's discount, tax and lines as they were paid: list prices - discount + shipping + tax is its total."""

from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Literal, get_args

from orders.files.sheets.fields import SheetLine, SheetOrder
from orders.files.sheets.formats import PLAIN, TAOBAO, WOOCOMMERCE
from orders.files.sheets.sheet import Row
from orders.money import CENT, round_money

ZERO = Decimal(0)
Working = Literal["discount", "tax", "net", "list_price", "subtotal"]
WORKINGS: tuple[Working, ...] = get_args(Working)


def shares(amount: Decimal, weights: list[Decimal], currency: str) -> list[Decimal]:
    """They add up exactly, as the running sum is rounded and not each share."""
    whole = sum(weights, ZERO) or 1
    marks = [round_money(amount * reached / whole, currency) for reached in accumulate(weights, initial=ZERO)]
    return [after - before for before, after in pairwise(marks)]


def priced(row: Row, lines: list[SheetLine], total: Decimal, currency: str) -> SheetOrder:
    goods = max(total - (row.amount("shipping_fee") or ZERO), ZERO)
    discount, tax = row.deduction("discount") or ZERO, row.amount("tax") or ZERO
    if not lines or any("unit_price" not in line for line in lines):
        tax = ZERO if tax and row.amount("subtotal") == goods else tax
    elif row.sheet.format is WOOCOMMERCE:
        discount, tax = from_discounted_prices(row, lines, goods, discount, tax, currency)
    else:
        discount, tax = from_list_prices(row, lines, goods, discount, tax, currency)
    for line in lines:
        for name in WORKINGS:
            line.pop(name, None)
    return {"discount": discount, "tax": tax, "lines": lines}


def less_coupon(row: Row, lines: list[SheetLine], total: Decimal, coupon: Decimal) -> SheetOrder:
    """The coupon is the whole order's, so line totals that do not hold it give way to shares of what was paid."""
    goods = max(total - (row.amount("shipping_fee") or ZERO), ZERO)
    listed = sum((line.get("unit_price", ZERO) * line["quantity"] for line in lines), ZERO)
    if sum(line.get("total", ZERO) for line in lines) != goods:
        for line in lines:
            line.pop("total", None)
    return {"discount": max(listed - goods, ZERO) if listed else coupon, "lines": lines}


def from_list_prices(
    row: Row, lines: list[SheetLine], goods: Decimal, discount: Decimal, tax: Decimal, currency: str
) -> tuple[Decimal, Decimal]:
    listed = sum(line["unit_price"] * line["quantity"] for line in lines)
    on_lines = sum((line.get("discount", ZERO) for line in lines), ZERO)
    if row.sheet.format is TAOBAO:
        discount = max(listed - goods, ZERO)
    # Only the sums show whether the order's discount holds those of its lines, and whether prices hold the tax.
    readings = [(off, added) for off in (max(discount, on_lines), discount + on_lines) for added in (tax, ZERO)]
    discount, tax = next(((off, added) for off, added in readings if listed - off + added == goods), readings[0])
    if on_lines and not any("total" in line for line in lines):
        nets = [max(line["unit_price"] * line["quantity"] - line.get("discount", ZERO), ZERO) for line in lines]
        for line, share in zip(lines, shares(min(sum(nets) + tax, goods), nets, currency), strict=True):
            line["total"] = share
    elif row.sheet.format is not PLAIN and sum(line.get("total", ZERO) for line in lines) != goods:
        for line in lines:  # Taobao's amount for a line may hold postage, or be 0 until it is paid.
            line.pop("total", None)
    return discount, tax


def from_discounted_prices(
    row: Row, lines: list[SheetLine], goods: Decimal, discount: Decimal, tax: Decimal, currency: str
) -> tuple[Decimal, Decimal]:
    """WooCommerce gives prices after coupons. A swap is settled on list prices, so those are worked back out."""
    nets = [line.get("net", line["unit_price"] * line["quantity"]) for line in lines]
    count, charged = sum(line["quantity"] for line in lines), sum(nets, ZERO)
    rounding = CENT * count
    if tax and charged == goods and not row.amount("refunded"):
        tax = ZERO
    # Refunded units may be missing from the lines, but not from the order's sums.
    is_whole = not row.amount("refunded") or charged >= goods - tax - rounding
    whole = charged if is_whole else goods - tax
    raised = ZERO
    for line, net in zip(lines, nets, strict=True):
        if "list_price" in line:
            line["unit_price"] = line["list_price"]
        elif "subtotal" in line and line["quantity"]:
            line["unit_price"] = round_money(line["subtotal"] / line["quantity"], currency)
        elif discount and count:
            price = line["unit_price"] * (whole + discount) / whole if whole else discount / count
            line["unit_price"] = round_money(price, currency)
        raised += line["unit_price"] * line["quantity"] - net
    if is_whole and (discount or raised > rounding):
        discount = max(raised, ZERO)
    if discount or tax or any("tax" in line for line in lines):
        if any("tax" in line for line in lines):
            totals = [net + line.get("tax", ZERO) for line, net in zip(lines, nets, strict=True)]
        else:
            amount = charged + (tax * charged / whole if whole else ZERO)
            totals = shares(goods if abs(goods - amount) <= rounding else min(amount, goods), nets, currency)
        for line, total in zip(lines, totals, strict=True):
            line["total"] = total
    return discount, tax
