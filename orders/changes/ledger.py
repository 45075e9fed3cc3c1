"""Who has paid what for an order, and the entries that a change adds. No real money moves here."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import TypedDict
from uuid import uuid4

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.changes.rebates import rebate_on_the_goods, rebate_paid
from orders.changes.units import accepted_returns, worth_sent_back
from orders.common.errors import Refused
from orders.models import Order, PaymentMethod, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.shops import current_shop
from orders.terms import Method, Movement

# Their refunds undo a payment. Any other, such as for a return or as goodwill, leaves the order as paid as it was.
UNDOING_CHANGES = ("change_order_items", "remove_order_items", "change_order_payment")


class RecordedMoney(TypedDict):
    """A ledger's entry or a change's movement, as the history holds it."""

    kind: str
    amount: str | None


def refunds_among(entries: Iterable[RecordedMoney]) -> Decimal:
    return sum((Decimal(entry["amount"] or 0) for entry in entries if entry["kind"] == "refund"), ZERO)


def require_refunds_allowed(order: Order, movements: list[Movement]) -> None:
    if any(movement.kind == "refund" for movement in movements) and order.has_refunds_stopped():
        message = _(
            "The shop's figures for order %(number)s differ from ours. "
            "Nothing more can be refunded until staff have settled that import conflict."
        )
        raise Refused(message % {"number": order.number})


class Ledger:
    """It reads the order's parts with `all()`, so that a list of orders can prefetch them."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self.methods = {method.code: method for method in order.customer.payment_methods.all()}
        self.held: defaultdict[str, Decimal] = defaultdict(Decimal)
        for entry in order.payments.all():
            self.held[entry.method] += entry.signed_amount
        self.payers = list(dict.fromkeys(entry.method for entry in order.payments.all() if entry.kind == "payment"))
        # Those that a gateway or staff pay. A local refund is only an entry.
        self.refunds = [write for write in order.shop_writes.all() if write.is_refund and not write.is_local]
        self.net = max(ZERO, sum(self.held.values(), ZERO) - self.promised())

    def refund_writes(self, *statuses: str) -> Decimal:
        return sum((refund.amount or ZERO for refund in self.refunds if refund.status in statuses), ZERO)

    def promised(self) -> Decimal:
        """Refunds that a connected shop does not show: those that wait, and those that staff paid some other way."""
        unreported = max(ZERO, self.refund_writes(ShopWrite.Status.DONE) - self.sum_of("refund"))
        return self.refund_writes(*ShopWrite.OPEN) + unreported

    def paid_by_hand(self) -> Decimal:
        """The shop may never list these refunds."""
        by_hand = [refund for refund in self.refunds if refund.ending == ShopWrite.Ending.BY_HAND]
        return sum((refund.amount or ZERO for refund in by_hand), ZERO)

    def refunded_otherwise(self) -> Decimal:
        """What the shop lists beyond the refunds that are known to be ours."""
        return max(ZERO, self.sum_of("refund") - self.refund_writes(ShopWrite.Status.DONE) + self.paid_by_hand())

    def refunded_since(self, write: ShopWrite) -> Decimal:
        """By others, since it was agreed."""
        return max(ZERO, self.refunded_otherwise() - write.refunded_otherwise)

    def unrefunded(self) -> Decimal:
        """Unlike the net, it includes the refunds that wait."""
        return max(ZERO, self.sum_of("payment") - max(self.sum_of("refund"), self.refund_writes(ShopWrite.Status.DONE)))

    def shows(self, refund: ShopWrite) -> bool:
        """Whether it has certainly been made. A new refund in the shop may be the late record of one paid by hand."""
        amount = refund.amount or ZERO
        if not self.unrefunded() and self.sum_of("refund") >= self.refund_writes(ShopWrite.Status.DONE) + amount:
            return True
        unlisted = max(ZERO, self.paid_by_hand() - refund.refunded_otherwise)
        return self.refunded_since(refund) - unlisted >= amount

    def sum_of(self, kind: str) -> Decimal:
        return sum((entry.amount for entry in self.order.payments.all() if entry.kind == kind), ZERO)

    def refunded_by(self, *changes: str) -> Decimal:
        records = [entry.details for entry in self.order.history.all() if entry.change in changes]
        return refunds_among(movement for record in records for movement in record.get("movements", []))

    def undone(self) -> Decimal:
        return self.refunded_by(*UNDOING_CHANGES) + rebate_paid(self.order)

    def total(self) -> Decimal:
        """What the order costs, once a forgotten code is taken off."""
        return self.order.total - rebate_on_the_goods(self.order)

    def refunded_in_admin(self) -> Decimal:
        """What staff entered on the order's page. The history has it as an edit, with the ledger before and after."""
        edits = [entry.details for entry in self.order.history.all() if entry.change == "edit"]
        before, after = (
            refunds_among(entry for edit in edits for entry in edit.get(side, {}).get("payments", []))
            for side in ("old", "new")
        )
        return after - before

    def outstanding(self) -> Decimal:
        """The part of the total that is not paid yet, as with cash on delivery. Goods sent back may have covered it."""
        if self.is_payment_unknown():
            return ZERO
        undone = self.undone()
        covered = max(ZERO, worth_sent_back(self.order) - (self.sum_of("refund") - undone))
        return max(ZERO, self.total() - self.sum_of("payment") + undone - covered)

    def unexplained_refund(self) -> Decimal:
        """What the shop or staff have refunded as a bare amount, which may be for the very item now asked about."""
        ours = sum((e.amount for e in self.order.payments.all() if e.kind == "refund" and e.made_here), ZERO)
        # In a connected shop, a refund by staff is not among ours: it is promised, and then imported.
        by_staff = min(ours, self.refunded_by(ShopWrite.REFUND) + self.refunded_in_admin())
        imported = max(ZERO, self.sum_of("refund") - ours)
        undone = self.undone()
        overpaid = max(ZERO, self.sum_of("payment") - undone - self.total())
        for_returns = max(ZERO, worth_sent_back(self.order) - (ours - by_staff - undone))
        return max(ZERO, by_staff + imported + self.promised() - overpaid - for_returns)

    def unexplained_payment(self) -> Decimal:
        """What has been paid beyond the total and the exchanges that were accepted."""
        exchanges = sum((max(ZERO, entry.price_difference or ZERO) for entry in accepted_returns(self.order)), ZERO)
        return max(ZERO, self.sum_of("payment") - self.undone() - self.total() - exchanges)

    def is_payment_unknown(self) -> bool:
        """Entries that come to just the total leave no doubt, whatever the spreadsheet lacked."""
        return self.order.payment_unknown and self.sum_of("payment") - self.undone() != self.order.total

    def require_known_payment(self) -> None:
        """For a refund that staff type, which is held to what was paid."""
        if self.is_payment_unknown():
            message = _("What was paid for order %(number)s is not on record. Add the payment to its ledger first.")
            raise Refused(message % {"number": self.order.number})

    def left_to_staff(self, code: str = "") -> list[Movement]:
        return [Movement(kind="refund", amount=None, method=self.method(code))]

    def choose(self, code: str | None) -> str:
        """One of the customer's own methods. Left out, it is the one that paid."""
        if code is None:
            return max(self.payers, key=lambda payer: self.held[payer], default="")
        if code not in self.methods:
            message = _("There is no payment method %(code)s on this account. It has: %(codes)s.")
            raise Refused(message % {"code": code, "codes": ", ".join(self.methods) or "-"})
        return code

    def usable_methods(self) -> list[PaymentMethod]:
        methods = [method for method in self.methods.values() if method.currency in ("", self.order.currency)]
        if current_shop().moves_money:  # A gateway pays back only to where the money came from.
            return [method for method in methods if method.code in self.payers]
        return methods

    def is_gift_card(self, code: str) -> bool:
        return code in self.methods and self.methods[code].kind == PaymentMethod.Kind.GIFT_CARD

    def may_receive_a_return(self, code: str) -> bool:
        return code in self.payers or self.is_gift_card(code) or not code

    def method(self, code: str) -> Method:
        row = self.methods.get(code)
        if not row:
            return Method(code=code)
        if row.currency not in ("", self.order.currency):
            message = _("%(method)s is in %(theirs)s, but the order is in %(ours)s. Choose another payment method.")
            raise Refused(message % {"method": row, "theirs": row.currency, "ours": self.order.currency})
        return Method(code=code, kind=row.kind, label=row.label)

    def payment(self, amount: Decimal, code: str) -> Movement:
        method = self.method(code)
        balance = (self.methods[code].balance or ZERO) if self.is_gift_card(code) else None
        if balance is not None and balance < amount:
            held, owed = (format_money(each, self.order.currency) for each in (balance, amount))
            message = _("The gift card holds %(held)s, which does not cover %(owed)s. Choose another payment method.")
            raise Refused(message % {"held": held, "owed": owed})
        return Movement(kind="payment", amount=amount, method=method, balance=balance)

    def settlement(self, difference: Decimal, code: str) -> list[Movement]:
        """Pay a positive difference, or refund a negative one up to what has been paid."""
        if difference > 0:
            return [self.payment(difference, code)]
        if difference < 0 and self.is_payment_unknown():
            return self.left_to_staff(code)
        refund = min(-difference, self.net)
        return [Movement(kind="refund", amount=refund, method=self.method(code))] if refund else []

    def full_refund(self, *, sparing: str | None = None) -> list[Movement]:
        """Spread over the methods that paid. It can be less than they did, if a swap refunded a part elsewhere."""
        if self.is_payment_unknown():
            return self.left_to_staff()
        spared = ZERO if sparing is None else max(ZERO, self.held[sparing])
        return self.refund_to_payers(self.net - spared, sparing=sparing)

    def refund_to_payers(self, owed: Decimal, *, sparing: str | None = None) -> list[Movement]:
        if owed > 0 and self.is_payment_unknown():
            return self.left_to_staff()
        refunds, left = [], min(owed, self.net)
        for code, held in self.held.items():
            amount = min(held, left)
            if code != sparing and amount > 0:
                refunds.append(Movement(kind="refund", amount=amount, method=self.method(code)))
                left -= amount
        return refunds

    def write(self, movements: list[Movement]) -> None:
        """The caller holds the customer's lock, which is what keeps two orders from spending one balance."""
        require_refunds_allowed(self.order, movements)
        for movement in movements:
            if movement.amount is None:  # Staff are asked to work it out.
                continue
            code = movement.method.code
            # The webhook carries the ID, under which the shop's system can report the entry back.
            movement.id, movement.at = str(uuid4()), timezone.now().replace(microsecond=0)
            entry = self.order.payments.create(
                kind=movement.kind,
                amount=movement.amount,
                method=code,
                reference=movement.id,
                at=movement.at,
                made_here=True,
            )
            if self.is_gift_card(code):
                card = self.methods[code]
                card.balance = (card.balance or ZERO) - entry.signed_amount
                card.save(update_fields=["balance"])
