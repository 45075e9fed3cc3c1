"""What a change will do, as plain data: shown to the customer, compared when they confirm, and then carried out."""

from datetime import date, datetime
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Literal, NamedTuple, Self, TypedDict

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, JsonValue
from pydantic_core import to_jsonable_python

from orders.addresses import format_address
from orders.common.text import describe_options
from orders.models import DiscountCode, PaymentMethod, Return, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO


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
    # Those of its ledger entry, once that is written.
    id: str | None = None
    at: datetime | None = None


class Goods(BaseModel):
    sku: str
    name: str
    options: dict[str, str]
    price: Decimal | None  # The list price.
    paid: Decimal | None = None  # After discounts and with tax, where that is not the list price.
    rebate: Decimal = ZERO  # Its share of a code that was applied later. `paid` is without it.

    @property
    def charged(self) -> Decimal | None:
        return self.price if self.paid is None else self.paid

    def charged_at(self, amount: Decimal | None) -> Self:
        return self.model_copy(update={"paid": None if amount == self.price else amount})

    def less_rebate(self, rebate: Decimal) -> Self:
        if not (rebate and self.charged):
            return self
        rebate = min(rebate, self.charged)
        return self.charged_at(self.charged - rebate).model_copy(update={"rebate": rebate})

    def as_billed(self) -> Self:
        """As the order's own lines have it."""
        if not self.rebate:
            return self
        return self.charged_at((self.charged or ZERO) + self.rebate).model_copy(update={"rebate": ZERO})

    def describe(self, currency: str, count: int = 1) -> str:
        price = "" if self.charged is None else format_money(self.charged, currency)
        text = " · ".join(filter(None, [self.name, describe_options(self.options), price]))
        return text if count == 1 else f"{text}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}{count}"


class Unit(BaseModel):
    position: int
    old: Goods
    new: Goods | None = None


class ReplacementLine(NamedTuple):
    old: Goods
    new: Goods
    quantity: int
    to_pay: Decimal


class Replacement(BaseModel):
    """A new order to the same address. Each unit's `new` goods are charged only their share of what is still to pay."""

    units: list[Unit]
    address: dict[str, str] | None = None
    paid_by: Movement | None = None  # A method on file, in a local shop. With none, the customer pays by a link.
    by_staff: bool = False  # The shop cannot make it by itself.
    number: str = ""  # Once it is made.

    @property
    def to_pay(self) -> Decimal:
        return sum((line.to_pay for line in self.lines()), ZERO)

    def lines(self) -> list[ReplacementLine]:
        lines: dict[tuple[int, str], ReplacementLine] = {}
        for unit in self.units:
            new = unit.new or unit.old
            so_far = lines.get((unit.position, new.sku), ReplacementLine(unit.old, new, 0, ZERO))
            to_pay = so_far.to_pay + (new.charged or ZERO)
            lines[unit.position, new.sku] = ReplacementLine(unit.old, new, so_far.quantity + 1, to_pay)
        return list(lines.values())

    def describe(self, currency: str, *, with_goods: bool) -> list[tuple[str, str]]:
        rows = [(_("Replacement order"), self.number)]
        for line in self.lines() if with_goods else []:
            unpriced = line.new.model_copy(update={"price": None, "paid": None})
            rows.append((_("Replacement"), unpriced.describe(currency, line.quantity)))
        rows.append((_("Deliver to"), format_address(self.address)))
        if self.to_pay and not self.paid_by:
            rows.append((_("To pay before it ships"), format_money(self.to_pay, currency)))
        if self.by_staff:
            rows.append((_("Please note"), _("Staff order the replacement by hand.")))
        return rows


Doubt = Literal["goodwill", "tracking", "made_good", "turned_down", "payment", "undated"]


class Report(BaseModel):
    """What is wrong with the units, and how it is put right."""

    problem: Return.Problem
    remedy: Return.Remedy
    shipping: Decimal = ZERO  # Refunded with a whole order that is lost.
    is_unpriced: bool = False  # Nothing says what one of the units that are replaced is worth.
    for_staff: Doubt | None = None  # Why they must decide. With none, it is settled at once.


class Concern(BaseModel):
    """Why a change is for staff to decide. It holds no words, as terms are compared across languages."""

    kind: Literal["discount", "free_shipping", "digital", "refunded", "goodwill", "code", "replacement", "replaced"]
    name: str = ""  # The discount's code, the digital item's name, or the other order's number.
    minimum: Decimal | None = None  # `None` if the shop has not said.
    spent: Decimal = ZERO  # What would still count towards it.
    refunded: Decimal = ZERO  # Earlier, and for no goods in particular.

    def describe(self, currency: str) -> str:
        if self.kind == "digital":
            return _("%(name)s is digital, and may have been used already.") % {"name": self.name}
        if self.kind == "replacement":
            return _("This order is a replacement. Its items were bought in order %(number)s.") % {"number": self.name}
        if self.kind == "replaced":
            return _("Order %(number)s is a replacement already, perhaps for these items.") % {"number": self.name}
        if self.kind == "goodwill":
            return _("This is more than can be settled without staff.")
        if self.kind == "code":
            return str(DiscountCode.Condition(self.name).label) if self.name else _("Its number of uses is limited.")
        if self.kind == "refunded":
            message = _("%(amount)s has been refunded already, perhaps for these items.")
            return message % {"amount": format_money(self.refunded, currency)}
        offers = {
            "discount": _("The code %(code)s") % {"code": self.name} if self.name else _("The order's discount"),
            "free_shipping": _("Free shipping"),
        }
        if self.minimum is None:
            message = _("%(offer)s may need a minimum spend, and the amount is not on record.")
            return message % {"offer": offers[self.kind]}
        message = _("%(offer)s needs a spend of %(minimum)s. The items that are kept count as %(spent)s.")
        minimum, spent = (format_money(amount, currency) for amount in (self.minimum, self.spent))
        return message % {"offer": offers[self.kind], "minimum": minimum, "spent": spent}


def price_difference(units: list[Unit]) -> Decimal:
    """New minus old, at paid prices. A unit with no replacement counts as handed back."""
    new = sum((unit.new.charged or ZERO for unit in units if unit.new), ZERO)
    return new - sum(unit.old.charged or ZERO for unit in units)


def as_billed(units: list[Unit]) -> list[Unit]:
    return [Unit(position=u.position, old=u.old.as_billed(), new=u.new and u.new.as_billed()) for u in units]


class Plan(TypedDict, total=False):
    """The fields of `Terms` that a change works out for itself."""

    reason: str
    old_address: dict[str, str] | None
    address: dict[str, str]
    units: list[Unit]
    total: Decimal
    outstanding: Decimal
    movements: list[Movement]
    replacement: Replacement
    report: Report
    gift: Decimal
    concerns: list[Concern]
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
    # What staff did not accept of a return.
    declined: list[Goods] = []
    total: Decimal | None = None
    # What remains to pay afterwards, on an order that is not paid in full.
    outstanding: Decimal | None = None
    movements: list[Movement] = []
    # It is made once the change is done, by a write of its own. See `orders.changes.replacements`.
    replacement: Replacement | None = None
    report: Report | None = None
    # The worth of what the customer gets with nothing sent back. See `orders.gifts`.
    gift: Decimal | None = None
    # The refund or payment on record by which staff found a request to be settled already.
    settled_by: Movement | None = None
    # Terms of a change's own. They are made JSON at once, so that they still compare equal after being stored.
    details: Annotated[dict[str, JsonValue], BeforeValidator(lambda given: to_jsonable_python(given))] = {}
    concerns: list[Concern] = []
    # Whether confirming only asks staff, as it has concerns or the shop cannot make it by itself.
    by_staff: bool = False
    # Of a request to send goods back: the owner's rules approve it, with no review.
    approved_at_once: bool = False
    # Of its approval: the last day for sending them.
    send_by: date | None = None
    # Of its end: whether it had been approved, whether the goods came, and whether they can be sold again.
    was_approved: bool = False
    received: bool = False
    restock: bool = False
    # Of its acceptance: the new items cannot be sent, so the old ones are refunded.
    refund_instead: bool = False

    @property
    def only_asks(self) -> bool:
        """Whether its refund or replacement waits for a review. A problem within the owner's limit needs none."""
        return bool(self.report.for_staff) if self.report else self.change in ShopWrite.REQUESTS

    def sum_of(self, kind: Literal["payment", "refund"]) -> Decimal:
        return sum((movement.amount or ZERO for movement in self.movements if movement.kind == kind), ZERO)

    @property
    def to_pay(self) -> Decimal:
        """On the order itself, or on its replacement."""
        return self.sum_of("payment") + (self.replacement.to_pay if self.replacement else ZERO)

    def all_movements(self) -> list[Movement]:
        """With the one that goes on the replacement's ledger."""
        paid_by = self.replacement.paid_by if self.replacement else None
        return [*self.movements, paid_by] if paid_by else self.movements

    def as_data(self) -> dict[str, JsonValue]:
        """As the model, the history and the webhook get them."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"basis"})

    def describe(self) -> list[tuple[str, str]]:
        """Labels and values, in the active language. `Change.describe` adds the details."""
        rows = [(_("Reason"), self.reason)]
        rows += [(_("Old address"), format_address(self.old_address)), (_("New address"), format_address(self.address))]
        given_up = _("Taken out") if self.change == "remove_order_items" else _("Send back")
        if self.report:
            rows = [(_("Problem"), str(self.report.problem.label)), *rows]
            given_up = _("Item")
        for (old, new), alike in groupby((unit.old, unit.new) for unit in self.units):
            count = len(list(alike))
            rows.append((_("Instead of") if new else given_up, old.describe(self.currency, count)))
            rows.append((_("You get"), new.describe(self.currency, count) if new else ""))
        left_out = _("Did not come back") if self.change.startswith("lapse_") else _("Not accepted")
        for goods, same in groupby(self.declined):
            rows.append((left_out, goods.describe(self.currency, len(list(same)))))
        if self.report and self.report.shipping:
            rows.append((_("Shipping"), format_money(self.report.shipping, self.currency)))
        if self.replacement:
            rows += self.replacement.describe(self.currency, with_goods=not any(unit.new for unit in self.units))
        if self.total is not None:
            rows.append((_("New total"), format_money(self.total, self.currency)))
        for movement in self.all_movements():
            amount = (
                _("Amount set by staff") if movement.amount is None else format_money(movement.amount, self.currency)
            )
            rows.append((_("You pay") if movement.kind == "payment" else _("Refund"), f"{amount} · {movement.method}"))
            if movement.balance is not None and movement.amount:
                rows.append(
                    (_("Left on the gift card"), format_money(movement.balance - movement.amount, self.currency))
                )
        if self.settled_by:
            label = _("Earlier payment") if self.settled_by.kind == "payment" else _("Earlier refund")
            rows.append((label, format_money(self.settled_by.amount or Decimal(0), self.currency)))
        elif self.outstanding:
            rows.append((_("Still to pay"), format_money(self.outstanding, self.currency)))
        elif self.order_number and not (
            self.movements or self.address or self.send_by or (self.replacement and self.replacement.to_pay)
        ):
            rows.append((_("Payment"), _("Nothing to pay or refund")))
        rows += [(_("Please note"), concern.describe(self.currency)) for concern in self.concerns]
        return [(label, value) for label, value in rows if value]
