"""Changes to an order that has not left: its items, its payment, or cancelling it."""

from dataclasses import replace
from typing import Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import CUSTOMER, Actor, BuiltInChange, Decision
from orders.changes.forms import Form, FormField, method_field, unit_choices
from orders.changes.ledger import Ledger
from orders.changes.lines import rewrite_lines
from orders.changes.minimum_spends import minimums_missed
from orders.changes.replacements import concerns_as_replaced, concerns_as_replacement
from orders.changes.units import MAX_UNITS, free_units, pick_units, replacement, require_price, wholly_digital
from orders.common.errors import Refused
from orders.models import Customer, Order
from orders.money import format_money
from orders.pricing import ZERO
from orders.selectors import get_order
from orders.shops import current_shop
from orders.terms import Concern, Plan, Terms, Unit, as_billed, price_difference
from orders.validation import Key, Record, Text


class Swap(Record):
    sku: Key = Field(description="As get_order gives it.")
    new_sku: Key = Field(description="A variant of the same product, from search_products.")


Swaps = Annotated[list[Swap], Field(min_length=1, max_length=MAX_UNITS, description="One entry for each unit.")]
Skus = Annotated[
    list[Key], Field(min_length=1, max_length=MAX_UNITS, description="From get_order; one entry for each unit.")
]
OptionalMethod = Annotated[Key | None, Field(description="An id from get_account. Left out: the method that paid.")]


def swapped(order: Order, swaps: list[Swap], *, unshipped: bool = False) -> list[Unit]:
    units = pick_units(order, (swap.sku for swap in swaps), unshipped=unshipped)
    for unit, swap in zip(units, swaps, strict=True):
        unit.new = replacement(order, unit.old, swap.new_sku)
    return units


class CancelOrder(BuiltInChange):
    """Propose cancelling a whole order of which nothing has shipped, with a refund of what was paid. For some of its
    items, use remove_order_items. Not for delivered orders: use request_return."""

    name = "cancel_order"
    label = _("Cancel order")
    done = _("Order %(number)s is cancelled.")
    labels = {"reason": _("Reason (optional)")}
    statuses = ("unpaid", "paid")
    needs_nothing_shipped = True

    reason: Text = Field("", description="In the customer's words, if they gave one.")

    def plan(self, order: Order) -> Plan:
        refunds = Ledger(order).full_refund()
        digital = [line for line in order.lines.all() if line.digital and line.quantity] if refunds else []
        concerns = [Concern(kind="digital", name=line.name) for line in digital]
        # A shop's staff may set an order back to unshipped after its replacement has left.
        concerns += concerns_as_replacement(order) + concerns_as_replaced(order)
        return {"reason": self.reason, "movements": refunds, "concerns": concerns}

    def permit(self, terms: Terms, actor: Actor) -> None:
        if terms.concerns and not actor.is_staff:
            reason = wholly_digital(Order.objects.get(number=terms.order_number))
            if reason:
                raise Refused(reason)

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        order.status = Order.Status.CANCELLED
        order.save(update_fields=["status"])
        Ledger(order).write(terms.movements)


class UnshippedUnitsChange(BuiltInChange):
    """It touches only units that have not left, so an order of which a part has shipped allows it too."""

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        if order.is_partly_shipped():
            return None
        reason = super().obstacle(order)
        if reason:
            return reason
        if not any(count for _reference, _line, count in free_units(order, unshipped=True)):
            message = gettext("Order %(number)s has no items that are waiting to ship.")
            return wholly_digital(order) or message % {"number": order.number}
        return None

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        assert terms.total is not None
        rewrite_lines(order, terms.units, terms.total)
        Ledger(order).write(terms.movements)


class ChangeOrderItems(UnshippedUnitsChange):
    """Propose swapping unshipped units of a paid order for other variants of the same products. Put all of an order's
    swaps in one call, as a second replaces the first. Not for delivered units: use request_exchange."""

    name = "change_order_items"
    label = _("Change items")
    done = _("The items of order %(number)s are changed.")
    statuses = ("paid",)

    swaps: Swaps
    payment_method: OptionalMethod = None

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        return {
            "swaps": FormField("units", unit_choices(order, swaps=True, unshipped=True)),
            "payment_method": method_field(ledger, ledger.usable_methods()),
        }

    def plan(self, order: Order) -> Plan:
        if any(swap.sku == swap.new_sku for swap in self.swaps):
            raise Refused(gettext("That is the variant that was ordered. Choose a different one."))
        ledger, units = Ledger(order), swapped(order, self.swaps, unshipped=True)
        difference, outstanding = price_difference(units), ledger.outstanding()
        code = ledger.choose(self.payment_method)
        plan: Plan = {"units": units, "total": max(ZERO, order.total + price_difference(as_billed(units)))}
        plan["concerns"] = concerns_as_replacement(order) or (minimums_missed(order, units) if difference < 0 else [])
        if outstanding and difference > 0:
            # It is collected with the rest, so no payment is recorded.
            return plan | {"outstanding": outstanding + difference}
        due = min(ZERO, difference + outstanding) if outstanding else difference
        return plan | {"movements": ledger.settlement(due, code)}


class RemoveOrderItems(UnshippedUnitsChange):
    """Propose taking unshipped units out of an order, with a refund of what was paid for them. Put all of an order's
    units in one call. Removing every unit cancels the order. Not for delivered units: use request_return."""

    name = "remove_order_items"
    label = _("Remove items")
    done = _("The items are removed from order %(number)s.")
    statuses = ("unpaid", "paid")

    skus: Skus

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        return {"skus": FormField("units", unit_choices(order, swaps=False, unshipped=True))}

    def check(self, customer: Customer, *, actor: Actor = CUSTOMER, lock: bool = False) -> Terms:
        order = get_order(customer=customer, number=self.order_number, lock=lock)
        takes_all = len(self.skus) == sum(line.quantity for line in order.lines.all())
        if takes_all and current_shop().offers(self.name) and not self.obstacle(order):
            pick_units(order, self.skus, unshipped=True)  # As many units as the order has may still be the wrong ones.
            return self.cancellation().check(customer, actor=actor, lock=lock)
        return super().check(customer, actor=actor, lock=lock)

    def decide(self, customer: Customer, agreed: Terms, actor: Actor) -> Decision:
        decision = super().decide(customer, agreed, actor)
        return decision if agreed.change == self.name else replace(decision, change=self.cancellation())

    @classmethod
    def outcome(cls, terms: Terms) -> str:
        return super().outcome(terms) if terms.change == cls.name else CancelOrder.outcome(terms)

    def cancellation(self) -> CancelOrder:
        return CancelOrder(order_number=self.order_number, reason="")

    def plan(self, order: Order) -> Plan:
        ledger, units = Ledger(order), pick_units(order, self.skus, unshipped=True)
        worth = sum((require_price(unit.old, unit.old.charged) for unit in units), ZERO)
        plan: Plan = {
            "units": units,
            "total": max(ZERO, order.total + price_difference(as_billed(units))),
            "concerns": concerns_as_replacement(order) or minimums_missed(order, units),
        }
        outstanding = ledger.outstanding()
        if outstanding > worth:
            return plan | {"outstanding": outstanding - worth}
        refunded = ledger.unexplained_refund()
        if worth > outstanding and ledger.net and refunded:
            plan["concerns"].append(Concern(kind="refunded", refunded=refunded))
        return plan | {"movements": ledger.refund_to_payers(worth - outstanding)}

    def permit(self, terms: Terms, actor: Actor) -> None:
        """Only a supervisor may say that an earlier refund was not for these items."""
        is_supervisor = actor.is_staff and actor.refund_limit is None
        if is_supervisor or not any(concern.kind == "refunded" for concern in terms.concerns):
            return
        message = gettext("The shop has already refunded a part of order %(number)s. Please ask for a person.")
        if actor.is_staff:
            message = gettext("A part of order %(number)s has already been refunded. Ask a supervisor.")
        raise Refused(message % {"number": terms.order_number})


class ChangeOrderPayment(BuiltInChange):
    """Propose paying for a paid, unshipped order with another of the customer's methods, and refunding the old one.
    It cannot add a method or split a payment."""

    name = "change_order_payment"
    label = _("Change payment method")
    done = _("The payment method of order %(number)s is changed.")
    statuses = ("paid",)

    payment_method: Key = Field(description="The new method: an id from get_account.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        nothing_to_move = gettext("No other method has paid for this order, so there is nothing to move.")
        return super().obstacle(order) or (None if order.total else nothing_to_move)

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        others = [method for method in ledger.usable_methods() if method.code != ledger.choose(None)]
        if not others:
            raise Refused(gettext("Your account has no other payment method."))
        return {"payment_method": method_field(ledger, others)}

    def plan(self, order: Order) -> Plan:
        ledger = Ledger(order)
        code = ledger.choose(self.payment_method)
        ledger.require_known_payment()
        refunds = ledger.full_refund(sparing=code)
        if not refunds:
            raise Refused(gettext("No other method has paid for this order, so there is nothing to move."))
        return {"movements": [ledger.payment(sum((refund.amount or ZERO for refund in refunds), ZERO), code), *refunds]}

    @classmethod
    def describe(cls, terms: Terms) -> list[tuple[str, str]]:
        """The ledger has a payment and refunds, but to the customer it is one sum that moves."""
        payment, *refunds = terms.movements
        amount = payment.amount or ZERO
        rows = [(gettext("Amount to move"), format_money(amount, terms.currency))]
        for refund in refunds:
            share = f" · {format_money(refund.amount or ZERO, terms.currency)}" if len(refunds) > 1 else ""
            rows.append((gettext("Old payment method"), f"{refund.method}{share}"))
        rows.append((gettext("New payment method"), str(payment.method)))
        if payment.balance is not None:
            rows.append((gettext("Left on the gift card"), format_money(payment.balance - amount, terms.currency)))
        return rows

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        Ledger(order).write(terms.movements)
