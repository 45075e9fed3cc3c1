"""Knows a file that the first release imported, which read fewer of its columns.

Read in full, such a file would look like news from the shop, and could undo what has happened since.
"""

from decimal import Decimal

from orders.files.sheets.fields import SheetLine, SheetOrder
from orders.files.sheets.formats import WOOCOMMERCE
from orders.files.sheets.parts import address_parts, chinese_address, lines_of, whole_address
from orders.files.sheets.payments import SHOPIFY_PAID, entries_for
from orders.files.sheets.sheet import Row
from orders.files.sheets.statuses import SHOPIFY_FINANCIAL, word_in
from orders.store.exporting import digest_of_record
from orders.store.records import OrderRecord

LINE_FIELDS = ("name", "sku", "options", "quantity", "unit_price")


def as_first_read(
    basics: SheetOrder, row: Row, item_rows: list[Row], lines: list[SheetLine], digests: list[str]
) -> OrderRecord | None:
    """The record that the first release made of these rows, if it is one that it imported."""
    if all(":" in each for each in digests):
        return None
    parts = address_parts(row, chinese_address)
    refunded, status = row.amount("refunded") or Decimal(0), basics["status"]
    financial = word_in(row, "financial")
    is_paid = financial in SHOPIFY_PAID if financial in SHOPIFY_FINANCIAL else status not in ("unpaid", "cancelled")
    if status == "paid" and row.sheet.format is WOOCOMMERCE:
        is_paid = word_in(row, "payment") not in ("cod", "cashondelivery", "货到付款")
    paid = (row.amount("paid") or basics["total"]) if refunded or is_paid else Decimal(0)
    record = OrderRecord.model_validate(
        {
            **basics,
            "address": whole_address(row, parts) if parts.get("city") else None,
            "lines": [
                {name: value for name, value in line.items() if name in LINE_FIELDS}
                for line in lines or lines_of(item_rows, in_full=False)
            ],
            "payments": entries_for(paid, refunded),
        }
    )
    return record if digest_of_record(record) in digests else None
