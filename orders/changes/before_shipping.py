"""Changes that are written to the ledger as soon as the customer confirms."""

from typing import Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import Actor, OrderChange
from orders.changes.forms import Form, FormField, method_field, unit_choices
from orders.changes.ledger import ZERO, Ledger
from orders.changes.terms import Plan, Terms, Unit
from orders.changes.units import MAX_UNITS, pick_units, price_difference, replacement
from orders.errors import Refused
from orders.models import Customer, Order
from orders.validation import Key, Record, Text


class Swap(Record):
    sku: Key = Field(description="As get_order gives it.")
    new_sku: Key = Field(description="A variant of the same product, from search_products.")


Swaps = Annotated[list[Swap], Field(min_length=1, max_length=MAX_UNITS, description="One entry for each unit.")]
OptionalMethod = Annotated[Key | None, Field(description="An id from get_account. Left out: the method that paid.")]


def swapped(order: Order, swaps: list[Swap]) -> list[Unit]:
    units = pick_units(order, (swap.sku for swap in swaps))
    for unit, swap in zip(units, swaps, strict=True):
        unit.new = replacement(order, unit.old, swap.new_sku)
    return units


class CancelOrder(OrderChange):
    """Propose cancelling a whole order that has not shipped, with a refund of what was paid. It cannot remove single
    items. Not for delivered orders: use request_return."""

    name = "cancel_order"
    label = _("Cancel order")
    done = _("Order %(number)s is cancelled.")
    labels = {"reason": _("Reason (optional)")}
    statuses = ("unpaid", "paid")

    reason: Text = Field("", description="In the customer's words, if they gave one.")

    def plan(self, order: Order) -> Plan:
        return {"reason": self.reason, "movements": Ledger(order).full_refund()}

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        order.status = Order.Status.CANCELLED
        order.save(update_fields=["status"])
        Ledger(order).write(terms.movements)


class ChangeOrderItems(OrderChange):
    """Propose swapping units of a paid, unshipped order for other variants of the same products. Put all of an order's
    swaps in one call, as a second replaces the first. Not for delivered orders: use request_exchange."""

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
            "swaps": FormField("units", unit_choices(order, swaps=True)),
            "payment_method": method_field(ledger, ledger.usable_methods()),
        }

    def plan(self, order: Order) -> Plan:
        if any(swap.sku == swap.new_sku for swap in self.swaps):
            raise Refused(gettext("That is the variant that was ordered. Choose a different one."))
        ledger, units = Ledger(order), swapped(order, self.swaps)
        difference = price_difference(units)
        movements = ledger.settlement(difference, ledger.choose(self.payment_method))
        return {"units": units, "total": max(ZERO, order.total + difference), "movements": movements}

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        lines = list(order.lines.all())
        for unit in terms.units:
            assert unit.new
            line = lines[unit.position]
            new = {
                "sku": unit.new.sku,
                "options": unit.new.options,
                "unit_price": unit.new.price,
                "name": unit.new.name,
            }
            # No line is ever removed, as a line with no SKU is known by its position.
            if line.quantity == 1:
                order.lines.filter(pk=line.pk).update(**new)
            else:
                line.quantity -= 1
                line.save(update_fields=["quantity"])
                order.lines.create(quantity=1, **new)
        assert terms.total is not None
        order.total = terms.total
        order.save(update_fields=["total"])
        Ledger(order).write(terms.movements)


class ChangeOrderPayment(OrderChange):
    """Propose paying for a paid, unshipped order with another of the customer's methods, and refunding the old one.
    It cannot add a method or split a payment."""

    name = "change_order_payment"
    label = _("Change payment method")
    done = _("The payment method of order %(number)s is changed.")
    statuses = ("paid",)

    payment_method: Key = Field(description="The new method: an id from get_account.")

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        if not (others := [method for method in ledger.usable_methods() if method.code != ledger.choose(None)]):
            raise Refused(gettext("Your account has no other payment method."))
        return {"payment_method": method_field(ledger, others)}

    def plan(self, order: Order) -> Plan:
        ledger = Ledger(order)
        code = ledger.choose(self.payment_method)
        refunds = ledger.full_refund(sparing=code)
        if not refunds:
            raise Refused(gettext("No other method has paid for this order, so there is nothing to move."))
        return {"movements": [ledger.payment(sum((refund.amount or ZERO for refund in refunds), ZERO), code), *refunds]}

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        Ledger(order).write(terms.movements)
