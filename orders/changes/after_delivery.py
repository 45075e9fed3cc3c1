"""Returns and exchanges. The customer asks; nothing reaches the ledger until staff settle it."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import CUSTOMER, Actor, BuiltInChange
from orders.changes.before_shipping import OptionalMethod, Skus, Swaps, swapped
from orders.changes.forms import Form, FormField, method_field, plain_field, unit_choices
from orders.changes.ledger import Ledger, require_refunds_allowed
from orders.changes.refund_limit import require_no_refund_to_come
from orders.changes.remedies import remedy_for
from orders.changes.replacements import for_exchange, replacement_for
from orders.changes.return_rules import needs_no_review, require_no_final_sale, wholly_final_sale
from orders.changes.return_window import is_under_way, why_not_now
from orders.changes.units import free_units, pick_units, wholly_digital
from orders.common.errors import Refused
from orders.models import Customer, Order, Return, ShopWrite, Variant
from orders.money import format_money, round_money
from orders.selectors import get_order
from orders.terms import Goods, Method, Movement, Plan, Terms, Unit, price_difference
from orders.validation import Text


class SendBack(BuiltInChange):
    statuses = ("shipped", "delivered")
    rests_on = ("status", "lines")
    needs_review = True
    # Staff can make an exception to the window and to a final sale.
    has_deadline: ClassVar[bool] = True

    payment_method: OptionalMethod = None
    reason: Text = Field("", description="In the customer's words, if they gave one.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        reason = super().obstacle(order)
        if reason:
            return reason
        reason = why_not_now(order) if cls.has_deadline else None
        if reason:
            return reason
        if not any(count for _reference, _line, count in free_units(order)):
            return wholly_digital(order) or gettext("Every item of this order is already in a return or an exchange.")
        return wholly_final_sale(order) if cls.has_deadline else None

    @classmethod
    def rule_against(cls, order: Order) -> str:
        if not cls.has_deadline or order.status not in cls.statuses or is_under_way(order):
            return ""
        if why_not_now(order):
            return "SUPPORT_RETURN_DAYS"
        return "SUPPORT_FINAL_SALE_TAGS" if wholly_final_sale(order) else ""

    def check(self, customer: Customer, *, actor: Actor = CUSTOMER, lock: bool = False) -> Terms:
        terms = super().check(customer, actor=actor, lock=lock)
        order = get_order(customer=customer, number=terms.order_number)
        if self.has_deadline:
            require_no_final_sale(order, terms.units)
        terms.approved_at_once = needs_no_review(order, terms)
        return terms

    @classmethod
    def outcome(cls, terms: Terms) -> str:
        if terms.approved_at_once:  # Its approval is told next.
            return gettext("Your request for order %(number)s is recorded.") % {"number": terms.order_number}
        return super().outcome(terms)

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        request = request_for(order, terms, actor)
        request.method, request.made_here = Ledger(order).choose(self.payment_method), True
        request.save()


def request_for(order: Order, terms: Terms, actor: Actor) -> Return:
    """Not saved yet."""
    is_exchange = bool(terms.units[0].new)
    return Return(
        order=order,
        kind=Return.Kind.EXCHANGE if is_exchange else Return.Kind.RETURN,
        items=[{"sku": unit.old.sku} | ({"new_sku": unit.new.sku} if unit.new else {}) for unit in terms.units],
        reason=terms.reason,
        price_difference=price_difference(terms.units) if is_exchange else None,
        conversation_id=actor.conversation_id,
        requested_at=timezone.now(),
    )


def reason_field() -> FormField:
    field = plain_field(SendBack, "reason", _("Reason (optional)"))
    assert field
    return field


def settling(difference: Decimal, ledger: Ledger, code: str) -> Plan:
    """A refund first covers what is still to pay. With no payment on record, nothing is known to be owed."""
    if difference >= 0 or not ledger.payers:
        return {"movements": ledger.settlement(difference, code)}
    due = difference + ledger.outstanding()
    if due > 0:
        return {"movements": [], "outstanding": due}
    return {"movements": ledger.settlement(due, code)}


def refund_for(units: list[Unit], ledger: Ledger, code: str) -> Plan:
    if any(unit.old.charged is None for unit in units):
        return {"movements": ledger.left_to_staff(code)}
    return settling(price_difference(units), ledger, code)


class RequestReturn(SendBack):
    """Propose sending back units that the customer has received, for a refund to the method that paid or a gift card.
    The refund follows their return, and one that is never sent lapses by itself. Put all of an order's units in one
    call. Unshipped: use remove_order_items."""

    name = "request_return"
    label = _("Return items")
    done = _("Your return for order %(number)s is requested. Staff will review it and answer here.")

    skus: Skus

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        ledger = Ledger(order)
        methods = [method for method in ledger.usable_methods() if ledger.may_receive_a_return(method.code)]
        return {
            "skus": FormField("units", unit_choices(order, swaps=False)),
            "payment_method": method_field(ledger, methods),
            "reason": reason_field(),
        }

    def plan(self, order: Order) -> Plan:
        ledger, units = Ledger(order), pick_units(order, self.skus)
        code = ledger.choose(self.payment_method)
        if not ledger.may_receive_a_return(code):
            raise Refused(gettext("A refund can only go to the method that paid, or to a gift card."))
        return refund_for(units, ledger, code) | {"units": units, "reason": self.reason}


class RequestExchange(SendBack):
    """Propose exchanging units that the customer has received for variants of the same products, which are sent
    back first. Put all units in one call. If unshipped, use change_order_items. If faulty, use report_problem."""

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
            "reason": reason_field(),
        }

    def plan(self, order: Order) -> Plan:
        ledger, units = Ledger(order), swapped(order, self.swaps)
        money = settling(price_difference(units), ledger, ledger.choose(self.payment_method))
        replacement, movements = for_exchange(order, units, money["movements"])
        return money | {"units": units, "reason": self.reason, "replacement": replacement, "movements": movements}


def goods_in(request: Return) -> list[Goods]:
    """Its items by name, with no prices. One that the order no longer shows goes by its SKU."""
    lines = dict(request.order.lines_by_reference())
    found = [(item["sku"], lines.get(item["sku"])) for item in request.items]
    return [
        Goods(sku=sku, name=line.name if line else sku, options=line.options if line else {}, price=None)
        for sku, line in found
    ]


def checked_refund(amount: Decimal, ledger: Ledger) -> Decimal:
    """An amount that staff typed is never rounded or capped, as it may be a slip."""
    currency = ledger.order.currency
    if amount < 0:
        raise Refused(gettext("A refund cannot be negative."))
    if amount:
        ledger.require_known_payment()
    if amount > ledger.net:
        message = gettext("%(amount)s is more than the %(left)s that is left of what was paid for this order.")
        raise Refused(message % {"amount": format_money(amount, currency), "left": format_money(ledger.net, currency)})
    rounded = round_money(amount, currency)
    if amount != rounded:
        message = gettext("%(amount)s has more decimal places than %(currency)s has.")
        raise Refused(message % {"amount": amount, "currency": currency})
    require_no_refund_to_come(ledger.order)
    return rounded


def putting_right(report: Return, units: list[Unit], remedy: str, refund: Decimal | None) -> Plan:
    if not (report.problem and remedy):  # An import may leave them out.
        raise Refused(gettext("This report does not say what is wrong, or what the customer would like."))
    ledger, plan = Ledger(report.order), remedy_for(report.order, units, report.problem, remedy)
    if refund is None:
        return plan
    if "replacement" in plan:
        raise Refused(gettext("The customer asked for a replacement, so there is no refund to set."))
    return plan | {"movements": ledger.refund_to_payers(checked_refund(refund, ledger)), "gift": refund}


def terms_of_accepting(
    request: Return, *, refund: Decimal | None = None, declined: Collection[int] = (), refund_instead: bool = False
) -> Terms:
    """What accepting would write now. Staff may set the `refund`, leave out the items at `declined` positions, and
    refund in place of sending new items."""
    order = request.order
    # A shop sends the goods of an exchange that was begun there.
    is_ours_to_send = request.sends_new_items and (request.made_here or not order.shop_id)
    if refund_instead and not is_ours_to_send:
        raise Refused(gettext("No new items are sent from here for this request."))
    if order.status == Order.Status.CANCELLED:
        raise Refused(gettext("The order has been cancelled since."))
    if declined and request.kind == Return.Kind.EXCHANGE:
        raise Refused(gettext("An exchange is accepted or rejected as a whole."))
    skus = [item["sku"] for position, item in enumerate(request.items) if position not in declined]
    if not skus:
        raise Refused(gettext("No item is left to accept. Reject the request instead."))
    ledger, units = Ledger(order), pick_units(order, skus, before=request)
    left_out = [goods for position, goods in enumerate(goods_in(request)) if position in declined]
    if request.kind == Return.Kind.PROBLEM:
        return Terms(
            change="accept_problem",
            order_number=order.number,
            currency=order.currency,
            declined=left_out,
            refund_instead=refund_instead,
            **putting_right(request, units, Return.Remedy.REFUND if refund_instead else request.remedy, refund),
        )
    kind = Return.Kind.RETURN if refund_instead else request.kind
    # An exchange's method was chosen for its difference, and may never have paid for the order.
    code = ledger.choose(None if refund_instead else request.method or None)
    if kind == Return.Kind.EXCHANGE:
        for unit, item in zip(units, request.items, strict=True):
            options = Variant.objects.filter(sku=item.get("new_sku")).values_list("options", flat=True).first()
            unit.new = Goods(sku=item.get("new_sku", ""), name=unit.old.name, options=options or {}, price=None)
        money = settling(request.price_difference or Decimal(0), ledger, code)
    else:
        money = refund_for(units, ledger, code)
    if refund is not None:
        if any(movement.kind == "payment" for movement in money["movements"]):
            raise Refused(gettext("The customer pays for this exchange, so there is no refund to set."))
        money = {"movements": ledger.settlement(-checked_refund(refund, ledger), code)}
    replacement, movements = None, money["movements"]
    if kind == Return.Kind.EXCHANGE and is_ours_to_send:
        replacement, movements = for_exchange(order, units, movements)
    return Terms(
        change=f"accept_{kind}",
        order_number=order.number,
        currency=order.currency,
        units=units,
        declined=left_out,
        movements=movements,
        replacement=replacement,
        outstanding=money.get("outstanding"),
        refund_instead=refund_instead,
    )


def settled_by(request: Return, terms: Terms) -> Movement | None:
    """The money on record that can stand for what accepting would move, up to that amount."""
    ledger, due = Ledger(request.order), due_on(request, terms)
    if due is not None and due > 0:
        paid = min(due, ledger.unexplained_payment())
        return Movement(kind="payment", amount=paid, method=Method()) if paid else None
    # One that awaits approval may yet be declined.
    refunded = ledger.unexplained_refund() - ledger.refund_writes(ShopWrite.Status.TO_APPROVE)
    refunded = refunded if due is None else min(-due, refunded)
    return Movement(kind="refund", amount=refunded, method=Method()) if refunded > 0 else None


def due_on(request: Return, terms: Terms) -> Decimal | None:
    """Below zero if it goes to the customer, and `None` if an item's price is not on record."""
    if request.kind == Return.Kind.EXCHANGE and not terms.refund_instead:
        return request.price_difference or Decimal(0)
    return None if any(unit.old.charged is None for unit in terms.units) else price_difference(terms.units)


def settle(request: Return, terms: Terms) -> None:
    """Put the money on record in place of the movements."""
    terms.settled_by, terms.movements = settled_by(request, terms), []
    if terms.report:  # That money stands in for a replacement too.
        terms.gift = terms.replacement = None
    elif terms.replacement:  # Its difference is not asked for again.
        terms.replacement = replacement_for(request.order, terms.units)
    if not terms.settled_by:
        message = gettext(
            "No refund or payment on record settles this. If one was made elsewhere, record it on the order first."
        )
        raise Refused(message)
    found, due = terms.settled_by.amount or Decimal(0), abs(due_on(request, terms) or Decimal(0))
    if found < due and not terms.reason:
        message = gettext("Only %(found)s of the %(due)s is on record. Settle the rest, or say why in the note.")
        raise Refused(
            message % {"found": format_money(found, terms.currency), "due": format_money(due, terms.currency)}
        )


@dataclass(frozen=True)
class Review:
    """Staff's answer to a request."""

    accept: bool
    received: bool = False  # The goods have come back. Otherwise it is settled without them.
    restock: bool = False
    settled: bool = False  # The money is already in the ledger.
    refund: Decimal | None = None  # In place of what is due.
    refund_instead: bool = False  # In place of the new items.
    reason: str = ""
    declined: Collection[int] = ()  # The positions of the items that are left out.


def terms_of_review(request: Return, review: Review) -> Terms:
    """What staff's answer comes to. It writes nothing."""
    if request.status not in Return.OPEN:
        raise Refused(gettext("This request has already been decided."))
    terms = terms_of_answer(request, review)
    terms.was_approved = request.status == Return.Status.APPROVED
    terms.received, terms.restock = review.received, review.received and review.restock
    return terms


def terms_of_answer(request: Return, review: Review) -> Terms:
    if not review.accept:
        change = f"reject_{request.kind}"
        return Terms(change=change, order_number=request.order.number, declined=goods_in(request), reason=review.reason)
    sets_the_refund = review.refund is not None
    if review.settled and sets_the_refund:
        raise Refused(gettext("A request that is already settled records no refund. Leave the amount empty."))
    instead = review.refund_instead
    terms = terms_of_accepting(request, refund=review.refund, declined=review.declined, refund_instead=instead)
    asked = terms_of_accepting(request, refund_instead=instead).movements if sets_the_refund else terms.movements
    is_adjusted = terms.movements != asked and all(movement.amount is not None for movement in asked)
    if (review.declined or is_adjusted) and not review.reason:
        raise Refused(gettext("This is not what the customer asked for, so say why in the note."))
    terms.reason = review.reason
    if review.settled:
        settle(request, terms)
    require_refunds_allowed(request.order, terms.movements)
    if any(movement.amount is None for movement in terms.movements):
        Ledger(request.order).require_known_payment()
        raise Refused(gettext("An item's price is not on record, so enter the amount to refund."))
    if terms.sum_of("refund") and not sets_the_refund and Ledger(request.order).unexplained_refund():
        message = gettext(
            "The shop has already refunded a part of this order. "
            "Enter the amount to refund, or accept it as already settled."
        )
        raise Refused(message)
    return terms
