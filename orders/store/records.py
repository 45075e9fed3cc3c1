"""The shop format, validated. A field left at `None` is one that the file or the shop says nothing about.

A field added here, with a column of the same name, is merged, written, read back and exported with no other change.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self, TypeVar

from django.utils.translation import gettext as _
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from orders.addresses import Address
from orders.validation import (
    Count,
    Currency,
    Key,
    Label,
    LocalMoment,
    LongText,
    Moment,
    Money,
    OrderNumber,
    Record,
    SignedMoney,
    Text,
    WebAddress,
)

OrderStatus = Literal["unpaid", "paid", "shipped", "delivered", "cancelled"]
ReturnStatus = Literal["requested", "approved", "accepted", "rejected", "lapsed"]
# False is the same as absent, which is how the database gives it back.
Flag = Annotated[bool | None, AfterValidator(lambda value: value or None)]
AnyRecord = TypeVar("AnyRecord", bound=Record)


def overlaid(under: AnyRecord | None, over: AnyRecord) -> AnyRecord:
    """A new record with all that `over` says, and the rest from `under`."""
    stated = {name: value for name, value in vars(over).items() if value is not None}
    return (under or over).model_copy(update=stated)


def differing_fields(one: AnyRecord, other: AnyRecord) -> list[str]:
    return [name for name, value in vars(one).items() if value != getattr(other, name)]


def without_blanks(address: Address) -> Address:
    if "" not in vars(address).values():
        return address
    return address.model_copy(update={part: None for part, value in vars(address).items() if not value})


StoredAddress = Annotated[Address, AfterValidator(without_blanks)]


def require_distinct(field: str, keys: Iterable[str]) -> None:
    seen = set()
    for key in keys:
        if key in seen:
            raise ValueError(_("%(field)s: %(key)s appears more than once") % {"field": field, "key": key})
        seen.add(key)


class MethodRecord(Record):
    id: Key
    kind: Literal["card", "paypal", "alipay", "wechat", "gift_card", "other"]
    label: Label | None = None
    balance: Money | None = None
    currency: Currency | None = None


class CustomerRecord(Record):
    id: Key
    name: Label | None = None
    email: Label | None = None
    phone: Label | None = None
    wechat_openid: Label | None = None
    address: StoredAddress | None = None
    payment_methods: list[MethodRecord] | None = None

    @model_validator(mode="after")
    def methods_are_distinct(self) -> Self:
        require_distinct("payment_methods", (method.id for method in self.payment_methods or []))
        return self

    def without_details(self) -> "CustomerRecord":
        return CustomerRecord.model_construct(id=self.id, payment_methods=self.payment_methods)


class VariantRecord(Record):
    sku: Key
    options: dict[Label, Label] | None = None
    price: Money
    regular_price: Money | None = None
    currency: Currency | None = None
    available: bool
    backordered: Flag = None
    weight_grams: Count | None = None


class ProductRecord(Record):
    id: Key
    name: Text
    description: LongText | None = None
    url: WebAddress | None = None
    image_url: WebAddress | None = None
    tags: list[Text] | None = None
    hidden: bool | None = None
    variants: list[VariantRecord]


class RateRecord(Record):
    id: Key
    zone: Key
    countries: list[Key] = []
    regions: list[Key] = []
    except_countries: list[Key] | None = None
    method: Key | None = None
    max_weight_grams: Count | None = None
    fee: Money
    before_tax: bool | None = None
    currency: Currency
    free_from: Money | None = None


class CodeRecord(Record):
    code: Key
    percent: Annotated[Money, Field(gt=0, le=100)] | None = None
    amount: Annotated[Money, Field(gt=0)] | None = None
    currency: Currency | None = None
    minimum_spend: Money | None = None
    starts_at: Moment | None = None
    ends_at: Moment | None = None
    uses_left: Count | None = None
    conditions: list[Literal["products", "customers", "per_customer", "free_shipping", "other"]] | None = None

    @model_validator(mode="after")
    def gives_one_thing(self) -> Self:
        if (self.percent and self.amount) or not (self.percent or self.amount or self.conditions):
            raise ValueError(_("needs either percent or amount"))
        return self


class LineRecord(Record):
    sku: Label | None = None
    name: Text
    options: dict[Label, Label] | None = None
    quantity: Count
    unit_price: Money | None = None
    total: Money | None = None
    shipped_quantity: Count | None = None
    digital: Flag = None

    @model_validator(mode="after")
    def blank_means_absent(self) -> Self:
        # Lines are compared whole, and the database gives a blank back as absent.
        if self.sku == "" or self.options == {}:
            self.sku, self.options = self.sku or None, self.options or None
        return self

    @model_validator(mode="after")
    def ships_no_more_than_it_has(self) -> Self:
        if (self.shipped_quantity or 0) > self.quantity:
            raise ValueError(_("shipped_quantity is more than quantity"))
        return self


class PaymentRecord(Record):
    model_config = ConfigDict(frozen=True)  # Ledgers are compared by counting equal entries.

    kind: Literal["payment", "refund"]
    amount: Money
    method: Key | None = None
    id: Key | None = None
    at: Moment | None = None


class EventRecord(Record):
    at: LocalMoment
    place: Label | None = None
    description: Text


class ShipmentRecord(Record):
    tracking_number: Key
    carrier: Label | None = None
    url: WebAddress | None = None
    status: Label | None = None
    events: list[EventRecord] | None = None


class ReturnedItem(Record):
    sku: Key
    new_sku: Key | None = None


class ReturnRecord(Record):
    kind: Literal["return", "exchange", "problem"]
    status: ReturnStatus = "requested"
    method: Key | None = None
    items: list[ReturnedItem] = Field(min_length=1)
    reason: Text | None = None
    price_difference: SignedMoney | None = None
    problem: Literal["damaged", "wrong_item", "missing_item", "not_received"] | None = None
    remedy: Literal["replacement", "refund"] | None = None

    def units(self) -> Counter[tuple[str, str | None]]:
        return Counter((item.sku, item.new_sku) for item in self.items)


class MinimumSpend(Record):
    """What a buyer had to spend for a discount or for free shipping that the order got."""

    kind: Literal["discount", "free_shipping"]
    code: Label | None = None
    amount: Money | None = None  # Absent, there may be a minimum, and it is not known.
    # What each line counts towards it, where the shop does not count list prices.
    counted: list[Money] | None = None


class NoteRecord(Record):
    at: Moment
    text: Text


class OrderRecord(Record):
    number: OrderNumber
    customer: Key
    status: OrderStatus
    currency: Currency
    total: Money
    shipping_fee: Money | None = None
    discount: Money | None = None
    tax: Money | None = None
    tax_included: Flag = None
    placed_at: Moment | None = None
    shipped_at: Moment | None = None
    delivered_at: Moment | None = None
    address: StoredAddress | None = None
    note: Text | None = None
    shop_notes: list[NoteRecord] | None = None
    pick_up: Flag = None
    replaces: OrderNumber | None = None
    pay_url: WebAddress | None = None
    minimum_spends: list[MinimumSpend] | None = None
    lines: list[LineRecord]
    payments: list[PaymentRecord] | None = None
    payment_unknown: bool | None = None
    shipments: list[ShipmentRecord] | None = None
    returns: list[ReturnRecord] | None = None

    @model_validator(mode="after")
    def parcels_are_distinct(self) -> Self:
        require_distinct("shipments", (shipment.tracking_number for shipment in self.shipments or []))
        return self

    def methods_named(self) -> list[str]:
        entries: list[PaymentRecord | ReturnRecord] = [*(self.payments or []), *(self.returns or [])]
        return [entry.method for entry in entries if entry.method]
