"""A discount code that the customer forgot at the checkout. `orders.changes.rebates` sees to what follows from it."""

from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import Actor, BuiltInChange
from orders.changes.ledger import Ledger
from orders.changes.rebates import applied_code
from orders.changes.refund_limit import require_no_refund_to_come
from orders.common.errors import Refused
from orders.discounts import currency_of, get_code, why_not_valid
from orders.gifts import is_within_goodwill
from orders.models import DiscountCode, Order, ShopWrite
from orders.money import format_money, round_money
from orders.pricing import ZERO, list_total, paid_totals, portion
from orders.shops import current_shop
from orders.terms import Concern, Plan, Terms
from orders.validation import Key


def is_recent(order: Order) -> bool:
    return bool(order.placed_at and timezone.now() - order.placed_at < timedelta(settings.SUPPORT_FORGOTTEN_CODE_DAYS))


def has_a_discount(order: Order) -> bool:
    """Some imports name none, and show it only by charging less than the list prices."""
    if order.discount or any(spend["kind"] == "discount" for spend in order.minimum_spends or []):
        return True
    return any(
        round_money(paid / line.quantity, order.currency) < line.unit_price
        for line, paid in zip(order.lines.all(), paid_totals(order), strict=True)
        if line.quantity and line.unit_price and paid is not None
    )


def taken_off(order: Order, code: DiscountCode) -> Decimal:
    """It lowers the list prices, and with them any tax that came on top."""
    lines = [line for line in order.lines.all() if line.quantity]
    if not (code.percent or code.amount) or any(line.unit_price is None for line in lines):
        raise Refused(gettext("What this code would have taken off is not on record. Please ask for a person."))
    if (code.amount or code.minimum_spend) and currency_of(code) != order.currency:
        message = gettext("The code %(code)s is for orders in %(currency)s.")
        raise Refused(message % {"code": code, "currency": currency_of(code)})
    listed, paid = sum(map(list_total, lines), ZERO), sum((total or ZERO for total in paid_totals(order)), ZERO)
    if code.minimum_spend and listed < code.minimum_spend:
        message = gettext("The code %(code)s needs a spend of %(minimum)s, and the order's goods come to %(spent)s.")
        minimum, spent = (format_money(amount, order.currency) for amount in (code.minimum_spend, listed))
        raise Refused(message % {"code": code, "minimum": minimum, "spent": spent})
    if code.percent:
        return portion(paid, code.percent, 100, order.currency)
    return portion(paid, code.amount or ZERO, listed, order.currency)


class ApplyDiscountCode(BuiltInChange):
    """Propose refunding what a discount code would have taken off a recent order, if the customer forgot to use it.
    Pass only a code that they gave you: never guess one. Not for why a code fails: use check_discount_code."""

    name = ShopWrite.APPLY_CODE
    label = _("Apply a forgotten code")
    done = _("The discount code is applied to order %(number)s, as a refund.")
    labels = {"code": _("Discount code")}
    statuses = ("paid", "shipped", "delivered")

    code: Key = Field(description="Exactly as the customer gave it.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        reason = super().obstacle(order)
        if reason:
            return reason
        named = {"number": order.number, "days": settings.SUPPORT_FORGOTTEN_CODE_DAYS}
        if not order.placed_at:
            return gettext("The date of order %(number)s is not on record. Please ask for a person.") % named
        if not is_recent(order):
            return gettext("A forgotten code can be applied only within %(days)d days of ordering.") % named
        if applied_code(order) or has_a_discount(order):
            return gettext("Order %(number)s has had a discount already, and can have only one.") % named
        if order.replaces or any(entry.skus_taken() for entry in order.returns.all()):
            return gettext("Order %(number)s is part of a return or a replacement. Please ask for a person.") % named
        if not DiscountCode.objects.exists():
            return gettext("No discount codes are on record. Please ask for a person.")
        return None

    @classmethod
    def rule_against(cls, order: Order) -> str:
        is_too_late = order.status in cls.statuses and order.placed_at and not is_recent(order)
        return "SUPPORT_FORGOTTEN_CODE_DAYS" if is_too_late else ""

    def plan(self, order: Order) -> Plan:
        assert order.placed_at
        require_no_refund_to_come(order)
        code, ledger = get_code(self.code), Ledger(order)
        reason = why_not_valid(code, order.placed_at)
        if reason:
            raise Refused(reason)
        amount = taken_off(order, code)
        if not amount or ledger.is_payment_unknown() or ledger.outstanding() or ledger.net < amount:
            message = gettext("The payments on record for order %(number)s allow no refund. Please ask for a person.")
            raise Refused(message % {"number": order.number})
        concerns = [Concern(kind="code", name=condition) for condition in code.conditions]
        if code.uses_left is not None:  # A refund uses up none, so the code could be spent a second time.
            concerns.append(Concern(kind="code"))
        refunded = ledger.unexplained_refund()
        if refunded:
            concerns.append(Concern(kind="refunded", refunded=refunded))
        if not is_within_goodwill(order, amount):
            concerns.append(Concern(kind="goodwill"))
        return {
            "movements": ledger.refund_to_payers(amount),
            "gift": amount,
            "concerns": concerns,
            "details": {"code": code.code, "minimum_spend": code.minimum_spend},
        }

    @classmethod
    def describe(cls, terms: Terms) -> list[tuple[str, str]]:
        minimum = terms.details.get("minimum_spend")
        rows = [
            (cls.label_for("code"), str(terms.details.get("code", ""))),
            (gettext("Minimum spend"), format_money(Decimal(str(minimum)), terms.currency) if minimum else ""),
        ]
        return [(label, value) for label, value in rows if value] + terms.describe()

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        if not current_shop().moves_money:  # A connected shop's refund follows as a write of its own.
            Ledger(order).write(terms.movements)
