"""What putting a problem right comes to, whether the owner's limit allows it or staff do."""

from orders.changes.ledger import Ledger
from orders.changes.replacements import replacement_for
from orders.changes.units import shipping_lost
from orders.models import Order, Return
from orders.pricing import ZERO
from orders.terms import Plan, Report, Unit


def remedy_for(order: Order, units: list[Unit], problem: str, remedy: str) -> Plan:
    """Nothing comes back, so all of it is a gift. A replacement is worth what was paid for its units."""
    report, ledger = Report(problem=Return.Problem(problem), remedy=Return.Remedy(remedy)), Ledger(order)
    worth = sum((unit.old.charged or ZERO for unit in units), ZERO)
    plan: Plan = {"units": units, "report": report, "movements": []}
    if remedy == Return.Remedy.REPLACEMENT:
        return plan | {"replacement": replacement_for(order, units), "gift": worth}
    if any(unit.old.charged is None for unit in units):
        return plan | {"movements": ledger.left_to_staff()}
    report.shipping = shipping_lost(order, problem, len(units))
    # It first covers what is still to pay, as with cash on delivery.
    due = worth + report.shipping - (ledger.outstanding() if ledger.payers else ZERO)
    if due < 0:
        return plan | {"outstanding": -due}
    refunds = ledger.refund_to_payers(due)
    return plan | {"movements": refunds, "gift": sum((refund.amount or ZERO for refund in refunds), ZERO)}
