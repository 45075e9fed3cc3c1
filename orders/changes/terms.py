"""What a change will do, as plain data: shown to the customer, compared when they confirm, and then carried out."""

from decimal import Decimal
from typing import Annotated, Literal, TypedDict

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, JsonValue
from pydantic_core import to_jsonable_python

from orders.addresses import format_address
from orders.changes.registry import CHANGES
from orders.models import PaymentMethod
from orders.money import format_money
from orders.text import describe_options


class Method(BaseModel):
    code: str = ""
    kind: str = "other"
    label: str = ""

    def __str__(self) -> str:
        return self.label or str(PaymentMethod.Kind(self.kind).label)


class Movement(BaseModel):
    kind: Literal["payment", "refund"]
    amount: Decimal | None  # Unknown for the return of an item whose price was never imported.
    method: Method
    balance: Decimal | None = None  # That of a gift card which is to pay, beforehand.


class Goods(BaseModel):
    sku: str
    name: str
    options: dict[str, str]
    price: Decimal | None

    def describe(self, currency: str) -> str:
        price = "" if self.price is None else format_money(self.price, currency)
        return " · ".join(filter(None, [self.name, describe_options(self.options), price]))


class Unit(BaseModel):
    position: int
    old: Goods
    new: Goods | None = None


class Plan(TypedDict, total=False):
    """The fields of `Terms` that a change works out for itself."""

    reason: str
    old_address: dict[str, str] | None
    address: dict[str, str]
    units: list[Unit]
    total: Decimal
    movements: list[Movement]
    details: dict[str, object]


class Terms(BaseModel):
    change: str
    order_number: str = ""
    currency: str = ""
    # A digest of the parts of the order that the change rests on.
    basis: str = ""
    reason: str = ""
    old_address: dict[str, str] | None = None
    address: dict[str, str] | None = None
    units: list[Unit] = []
    total: Decimal | None = None
    movements: list[Movement] = []
    # Terms of a change's own. They are made JSON at once, so that they still compare equal after being stored.
    details: Annotated[dict[str, JsonValue], BeforeValidator(lambda given: to_jsonable_python(given))] = {}

    @property
    def needs_review(self) -> bool:
        return self.change in CHANGES and CHANGES[self.change].needs_review

    def as_data(self) -> dict[str, JsonValue]:
        """As the model, the history and the webhook get them."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"basis"})

    def describe(self) -> list[tuple[str, str]]:
        """Labels and values, in the active language. `Change.describe` adds the details."""
        rows = [(_("Reason"), self.reason)]
        rows += [(_("Old address"), format_address(self.old_address)), (_("New address"), format_address(self.address))]
        for unit in self.units:
            rows.append((_("Instead of") if unit.new else _("Send back"), unit.old.describe(self.currency)))
            rows.append((_("You get"), unit.new.describe(self.currency) if unit.new else ""))
        if self.total is not None:
            rows.append((_("New total"), format_money(self.total, self.currency)))
        for movement in self.movements:
            amount = (
                _("Amount set by staff") if movement.amount is None else format_money(movement.amount, self.currency)
            )
            rows.append((_("You pay") if movement.kind == "payment" else _("Refund"), f"{amount} · {movement.method}"))
            if movement.balance is not None and movement.amount:
                rows.append(
                    (_("Left on the gift card"), format_money(movement.balance - movement.amount, self.currency))
                )
        if not self.movements and not self.address:
            rows.append((_("Payment"), _("Nothing to pay or refund")))
        return [(label, value) for label, value in rows if value]
