"""The shop format as JSON: what a connector hands over before validation, and what an export holds.

`records` says which fields are required and what they may hold. Amounts and times are text here.
"""

from collections.abc import Mapping
from typing import TypedDict, TypeVar, cast

AddressJson = dict[str, str]
Fields = TypeVar("Fields", bound=Mapping[str, object])


def present(fields: Fields) -> Fields:
    """A blank is left out, so that it erases nothing."""
    return cast(Fields, {name: value for name, value in fields.items() if value is not None and value != ""})


class MethodJson(TypedDict, total=False):
    id: str
    kind: str
    label: str
    balance: str
    currency: str


class CustomerJson(TypedDict, total=False):
    id: str
    name: str
    email: str
    phone: str
    wechat_openid: str
    address: AddressJson | None
    payment_methods: list[MethodJson]


class VariantJson(TypedDict, total=False):
    sku: str
    options: dict[str, str]
    price: str
    regular_price: str | None
    currency: str
    available: bool
    backordered: bool
    weight_grams: int | None


class ProductJson(TypedDict, total=False):
    id: str
    name: str
    description: str
    url: str | None
    image_url: str | None
    tags: list[str]
    hidden: bool
    variants: list[VariantJson]


class CodeJson(TypedDict, total=False):
    code: str
    percent: str | None
    amount: str | None
    currency: str | None
    minimum_spend: str | None
    starts_at: str | None
    ends_at: str | None
    uses_left: int | None
    conditions: list[str]


class LineJson(TypedDict, total=False):
    sku: str
    name: str
    options: dict[str, str] | None
    quantity: int
    unit_price: str
    total: str
    shipped_quantity: int | None
    digital: bool


class PaymentJson(TypedDict, total=False):
    kind: str
    amount: str
    method: str
    id: str
    at: str | None


class EventJson(TypedDict, total=False):
    at: str
    place: str
    description: str


class ShipmentJson(TypedDict, total=False):
    tracking_number: str
    carrier: str
    url: str | None
    status: str | None
    events: list[EventJson]


class ReturnedItemJson(TypedDict, total=False):
    sku: str
    new_sku: str | None


class ReturnJson(TypedDict, total=False):
    kind: str
    status: str
    method: str
    items: list[ReturnedItemJson]
    reason: str
    price_difference: str
    problem: str
    remedy: str


class MinimumSpendJson(TypedDict, total=False):
    kind: str
    code: str
    amount: str | None
    counted: list[str]


class NoteJson(TypedDict):
    at: str
    text: str


class OrderJson(TypedDict, total=False):
    number: str
    customer: str
    status: str
    currency: str
    total: str
    shipping_fee: str
    discount: str
    tax: str
    tax_included: bool
    placed_at: str | None
    shipped_at: str | None
    delivered_at: str | None
    address: AddressJson | None
    note: str
    shop_notes: list[NoteJson]
    pick_up: bool
    replaces: str
    pay_url: str | None
    minimum_spends: list[MinimumSpendJson]
    lines: list[LineJson]
    payments: list[PaymentJson]
    payment_unknown: bool
    shipments: list[ShipmentJson]
    returns: list[ReturnJson]
