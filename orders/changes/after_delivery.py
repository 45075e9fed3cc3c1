"""Returns and exchanges. The customer asks; nothing reaches the ledger until staff accept."""

from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import Actor, OrderChange, record_change
from orders.changes.before_shipping import OptionalMethod, Swaps, swapped
from orders.changes.forms import Form, FormField, method_field, unit_choices
from orders.changes.ledger import Ledger
from orders.changes.terms import Goods, Movement, Plan, Terms, Unit
from orders.changes.units import MAX_UNITS, free_units, pick_units, price_difference
from orders.errors import Refused
from orders.models import Customer, Order, Return, Variant
from orders.validation import Key


class SendBack(OrderChange):
    statuses = ("delivered",)
    rests_on = ("status", "lines")
    needs_review = True

    payment_method: OptionalMethod = None

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        if reason := super().obstacle(order):
            return reason
        days = settings.SUPPORT_RETURN_DAYS
        if order.delivered_at and timezone.now() > order.delivered_at + timedelta(days):
            message = gettext(
                "The %(days)d days for returns and exchanges have passed. A person may still be able to help."
            )
            return message % {"days": days}
        if not any(count for _reference, _line, count in free_units(order)):
            return gettext("Every item of this order is already in a return or an exchange.")
        return None

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        is_exchange = bool(terms.units[0].new)
        order.returns.create(
            kind=Return.Kind.EXCHANGE if is_exchange else Return.Kind.RETURN,
            method=Ledger(order).choose(self.payment_method),
            items=[{"sku": unit.old.sku} | ({"new_sku": unit.new.sku} if unit.new else {}) for unit in terms.units],
            price_difference=price_difference(terms.units) if is_exchange else None,
            made_here=True,
            conversation_id=actor.conversation_id,
        )


def refund_for(units: list[Unit], ledger: Ledger, code: str) -> list[Movement]:
    if any(unit.old.price is None for unit in units):
        return [Movement(kind="refund", amount=None, method=ledger.method(code))]
    return ledger.settlement(price_difference(units), code)


class RequestReturn(SendBack):
    """Propose sending back units of a delivered order for a refund, to the method that paid or a gift card. Staff
    review it afterwards. Put all of an order's units in one call. Not for unshipped orders: use cancel_order."""

    name = "request_return"
    label = _("Return items")
    done = _("Your return for order %(number)s is requested. Staff will review it and answer here.")

    skus: list[Key] = Field(min_length=1, max_length=MAX_UNITS, description="From get_order; one entry for each unit.")

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        methods = [method for method in ledger.usable_methods() if ledger.may_receive_a_return(method.code)]
        return {
            "skus": FormField("units", unit_choices(order, swaps=False)),
            "payment_method": method_field(ledger, methods),
        }

    def plan(self, order: Order) -> Plan:
        ledger, units = Ledger(order), pick_units(order, self.skus)
        if not ledger.may_receive_a_return(code := ledger.choose(self.payment_method)):
            raise Refused(gettext("A refund can only go to the method that paid, or to a gift card."))
        return {"units": units, "movements": refund_for(units, ledger, code)}


class RequestExchange(SendBack):
    """Propose exchanging units of a delivered order for variants of the same products, or for the same variant if one
    is faulty. Staff review it afterwards. Put all units in one call. If unshipped, use change_order_items."""

    name = "request_exchange"
    label = _("Exchange items")
    done = _("Your exchange for order %(number)s is requested. Staff will review it and answer here.")

    swaps: Swaps

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        return {
            "swaps": FormField("units", unit_choices(order, swaps=True, same_again=True)),
            "payment_method": method_field(ledger, ledger.usable_methods()),
        }

    def plan(self, order: Order) -> Plan:
        ledger, units = Ledger(order), swapped(order, self.swaps)
        movements = ledger.settlement(price_difference(units), ledger.choose(self.payment_method))
        return {"units": units, "movements": movements}


def terms_of_accepting(request: Return, *, refund: Decimal | None = None) -> Terms:
    """What accepting would write now. `refund` stands in where an item's price is not on record."""
    order = request.order
    if order.status == Order.Status.CANCELLED:
        raise Refused(gettext("The order has been cancelled since."))
    ledger, units = Ledger(order), pick_units(order, (item["sku"] for item in request.items), before=request)
    code = ledger.choose(request.method or None)
    if request.kind == Return.Kind.EXCHANGE:
        for unit, item in zip(units, request.items, strict=True):
            options = Variant.objects.filter(sku=item.get("new_sku")).values_list("options", flat=True).first()
            unit.new = Goods(sku=item.get("new_sku", ""), name=unit.old.name, options=options or {}, price=None)
        movements = ledger.settlement(request.price_difference or Decimal(0), code)
    else:
        movements = refund_for(units, ledger, code)
        if refund is not None and movements and movements[0].amount is None:
            movements = ledger.settlement(-refund, code)
    return Terms(
        change=f"accept_{request.kind}",
        order_number=order.number,
        currency=order.currency,
        units=units,
        movements=movements,
    )


def terms_of_review(request: Return, *, accept: bool, settled: bool, refund: Decimal | None, reason: str) -> Terms:
    """What staff's answer comes to. It writes nothing."""
    if request.status != Return.Status.REQUESTED:
        raise Refused(gettext("This request has already been decided."))
    terms = Terms(change=f"reject_{request.kind}", order_number=request.order.number)
    if accept:
        terms = terms_of_accepting(request, refund=refund)
        terms.movements = [] if settled else terms.movements
        if any(movement.amount is None for movement in terms.movements):
            raise Refused(gettext("An item's price is not on record, so enter the amount to refund."))
    terms.reason = reason
    return terms


def carry_out_review(request: Return, terms: Terms, *, accept: bool, actor: Actor) -> None:
    Ledger(request.order).write(terms.movements)
    request.status = Return.Status.ACCEPTED if accept else Return.Status.REJECTED
    request.save(update_fields=["status"])
    record_change(customer_id=request.order.customer_id, order=request.order, actor=actor, terms=terms)


def decide_return(
    pk: int, *, accept: bool, settled: bool = False, actor: Actor, refund: Decimal | None = None, reason: str = ""
) -> Terms:
    """`settled` means that the money is already in the ledger. The caller holds the customer's lock."""
    request = Return.objects.get(pk=pk)
    request.order = Order.objects.select_for_update(no_key=True).get(pk=request.order_id)
    request.refresh_from_db(fields=["status"])
    terms = terms_of_review(request, accept=accept, settled=settled, refund=refund, reason=reason)
    carry_out_review(request, terms, accept=accept, actor=actor)
    return terms
