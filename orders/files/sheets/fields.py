"""What a sheet's rows say of an order, before it is validated."""

from datetime import datetime
from decimal import Decimal
from typing import TypedDict, cast

from orders.store.shop_format import AddressJson, ShipmentJson, present


class SheetLine(TypedDict, total=False):
    name: str
    sku: str
    options: dict[str, str]
    quantity: int
    unit_price: Decimal
    total: Decimal
    shipped_quantity: int
    # The workings: `prices` uses them, and they are not stored.
    discount: Decimal
    tax: Decimal
    net: Decimal
    list_price: Decimal
    subtotal: Decimal


class SheetOrder(TypedDict, total=False):
    number: str
    customer: str
    status: str
    currency: str
    total: Decimal
    shipping_fee: Decimal | None
    discount: Decimal | None
    tax: Decimal | None
    placed_at: datetime | None
    delivered_at: datetime | None
    address: AddressJson | None
    lines: list[SheetLine]
    shipments: list[ShipmentJson] | None


def sheet_line(**cells: object) -> SheetLine:
    """Of the cells that hold something."""
    return cast(SheetLine, present(cells))
