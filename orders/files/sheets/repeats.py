"""Tells an export that was pasted twice from an order that really has the same line twice."""

from decimal import Decimal

from orders.files.sheets.formats import PLAIN, WOOCOMMERCE
from orders.files.sheets.sheet import Row

LINE_FIELDS = ("line_id", "item", "sku", "options", "quantity", "unit_price", "net")


def once(rows: list[Row]) -> list[Row]:
    """One order's rows, without their copies."""
    if len(rows) < 2:
        return rows
    lines = [(bool(row.cells.get("total")), *map(row.cells.get, LINE_FIELDS)) for row in rows]
    for size in range(1, len(rows) // 2 + 1):
        if lines[size] == lines[0] and lines == lines[:size] * (len(rows) // size) and is_copied(rows, size):
            return rows[:size]
    return rows


def is_copied(rows: list[Row], size: int) -> bool:
    first = rows[0]
    if first.text("line_id") or not (first.text("item", 2000) or first.text("sku")):
        return True
    is_apart = int(rows[size].position) > int(rows[size - 1].position) + 1
    listed = sum(row.amount("net") or (row.amount("unit_price") or 0) * row.count("quantity") for row in rows[:size])
    total = first.amount("total") if listed else None
    if total is None:
        # Shopify and Taobao give an order's total in one row only.
        return is_apart or (bool(first.text("total")) and first.sheet.format not in (PLAIN, WOOCOMMERCE))
    goods = total - (first.amount("shipping_fee") or Decimal(0)) - (first.amount("tax") or 0)
    if first.sheet.format is not WOOCOMMERCE:
        goods += first.deduction("discount") or 0
    return goods < 2 * listed if is_apart else goods <= listed
