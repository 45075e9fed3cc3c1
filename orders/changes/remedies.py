"""What putting a problem right comes to, whether the owner's limit allows it or staff do."""

from decimal import Decimal

from orders.changes.ledger import Ledger
from orders.changes.replacements import replacement_for
from orders.changes.units import shipping_lost
from orders.models import Order, Return, Variant
from orders.pricing import ZERO
from orders.terms import Plan, Report, Unit


def remedy_for(order: Order, units: list[Unit], problem: str, remedy: str) -> Plan:
    """Nothing comes back, so all of it is a gift."""
    report, ledger = Report(problem=Return.Problem(problem), remedy=Return.Remedy(remedy)), Ledger(order)
    worth = sum((unit.old.charged or ZERO for unit in units), ZERO)
    plan: Plan = {"units": units, "report": report, "movements": []}
    if remedy == Return.Remedy.REPLACEMENT:
        prices = prices_of_replacing(order, units)
        report.is_unpriced = not all(prices)
        return plan | {"replacement": replacement_for(order, units), "gift": sum(prices, ZERO)}
    if any(unit.old.charged is None for unit in units):
        return plan | {"movements": ledger.left_to_staff()}
    report.shipping = shipping_lost(order, problem, len(units))
    # It first covers what is still to pay, as with cash on delivery.
    due = worth + report.shipping - (ledger.outstanding() if ledger.payers else ZERO)
    if due < 0:
        return plan | {"outstanding": -due}
    refunds = ledger.refund_to_payers(due)
    return plan | {"movements": refunds, "gift": sum((refund.amount or ZERO for refund in refunds), ZERO)}


def prices_of_replacing(order: Order, units: list[Unit]) -> list[Decimal]:
    """What was paid for each. Where this order does not say, as in a replacement, it is a list price, or else 0."""
    unpriced = [unit.old.sku for unit in units if order.replaces or not unit.old.charged]
    variants = Variant.objects.filter(sku__in=unpriced, currency__in=["", order.currency])
    prices = dict(variants.values_list("sku", "price"))
    return [prices.get(unit.old.sku) or unit.old.charged or unit.old.price or ZERO for unit in units]
