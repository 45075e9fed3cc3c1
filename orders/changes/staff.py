"""What only staff may do. These are not in `CHANGES`, so no tool, button or API route of a customer's reaches them."""

from decimal import Decimal
from typing import Literal

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.after_delivery import RequestExchange, RequestReturn, checked_refund
from orders.changes.base import Actor, Change, OrderChange
from orders.changes.forms import Form, FormField
from orders.changes.ledger import Ledger
from orders.changes.problems import ReportProblem
from orders.changes.registry import CHANGES
from orders.changes.remedies import remedy_for
from orders.changes.replacements import concerns_about
from orders.changes.units import pick_units
from orders.models import Customer, Order, Return
from orders.money import format_money
from orders.terms import Concern, Plan, Terms
from orders.validation import Text

MAX_REASON = 500


class Refund(OrderChange):
    """Pay back any part of what is left, to the methods that paid. The order stays as it is."""

    name = "refund"
    label = _("Refund")
    done = _("A refund for order %(number)s is recorded.")
    statuses = tuple(Order.Status.values)
    rests_on = ("payments",)

    amount: Decimal = Field(gt=0, max_digits=15)
    reason: Text = Field(min_length=1, max_length=MAX_REASON)

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        if Ledger(order).net:
            return None
        return gettext("Nothing is left to refund for order %(number)s.") % {"number": order.number}

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        left = Ledger(order).net
        label = gettext("Amount, up to %(left)s") % {"left": format_money(left, order.currency)}
        return {
            "amount": FormField("number", None, label, True, {"min": 0, "max": str(left), "step": "any"}),
            "reason": FormField("text", "", _("Reason, which the customer sees"), True, {"maxlength": MAX_REASON}),
        }

    def plan(self, order: Order) -> Plan:
        ledger = Ledger(order)
        return {"reason": self.reason, "movements": ledger.refund_to_payers(checked_refund(self.amount, ledger))}

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        Ledger(order).write(terms.movements)


class ReturnAtAnyTime(RequestReturn):
    has_deadline = False


class ExchangeAtAnyTime(RequestExchange):
    has_deadline = False


class SendReplacement(ReportProblem):
    """A problem report that staff make and accept in one step. No window, waiting time or goodwill limit binds it."""

    name = "send_replacement"
    label = _("Send a replacement")
    done = _("A replacement for order %(number)s is arranged. You need not send anything back.")
    labels = ReportProblem.labels | {"reason": _("Note, which the customer sees (optional)")}
    has_deadline = False

    remedy: Literal[Return.Remedy.REPLACEMENT] = Return.Remedy.REPLACEMENT

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        return {name: field for name, field in super().form(customer, order).items() if name != "remedy"}

    def plan(self, order: Order) -> Plan:
        units = pick_units(order, self.skus or self.whole_parcel(order))
        concerns, refunded = concerns_about(order), Ledger(order).unexplained_refund()
        if refunded:
            concerns.append(Concern(kind="refunded", refunded=refunded))
        return remedy_for(order, units, self.problem, self.remedy) | {"reason": self.reason, "concerns": concerns}

    @classmethod
    def outcome(cls, terms: Terms) -> str:
        return str(cls.done) % {"number": terms.order_number}


STAFF_CHANGES = {change.name: change for change in (ReturnAtAnyTime, ExchangeAtAnyTime, SendReplacement, Refund)}


def changes_for(actor: Actor) -> dict[str, type[Change]]:
    return {**CHANGES, **STAFF_CHANGES} if actor.is_staff else CHANGES
