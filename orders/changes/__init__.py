"""Every rule for changing an order. docs/reference/changes.md states the rules."""

from django.db.models import prefetch_related_objects

from orders.changes.addresses import ChangeDefaultAddress, ChangeOrderAddress
from orders.changes.after_delivery import RequestExchange, RequestReturn
from orders.changes.base import Change, OrderChange
from orders.changes.before_shipping import CancelOrder, ChangeOrderItems, ChangeOrderPayment, RemoveOrderItems
from orders.changes.contact import ChangeContactDetails
from orders.changes.forgotten_code import ApplyDiscountCode
from orders.changes.invoices import RequestInvoice
from orders.changes.problems import ReportProblem
from orders.changes.registry import CHANGES, OTHER_EVENTS, SHOP_WRITES, register
from orders.changes.return_tracking import AddReturnTracking
from orders.changes.stock_alerts import CancelStockAlert, NotifyWhenInStock
from orders.models import Customer, Order
from orders.shops import current_shop
from orders.terms import Terms

# In the order of their buttons.
register(ChangeOrderAddress)
register(ChangeOrderItems)
register(RemoveOrderItems)
register(ChangeOrderPayment)
register(CancelOrder)
register(RequestReturn)
register(RequestExchange)
register(AddReturnTracking)
register(ReportProblem)
register(ApplyDiscountCode)
register(RequestInvoice)
register(ChangeDefaultAddress)
register(ChangeContactDetails)
register(NotifyWhenInStock)
register(CancelStockAlert)


def changes_allowed(order: Order) -> list[type[OrderChange]]:
    prefetch_related_objects([order], "lines", "returns", "shop_writes")
    if order.is_being_written():
        return []
    shop = current_shop()
    changes = [change for change in CHANGES.values() if issubclass(change, OrderChange)]
    offered = [change for change in changes if shop.offers(change.name)]
    return [change for change in offered if not (change.obstacle(order) or change.why_too_late(order))]


def account_changes(customer: Customer) -> list[type[Change]]:
    """Those with a button on the account. A stock alert is asked for on its product's card."""
    has_alerts = customer.stock_alerts.current().exists()
    left_out = (OrderChange, NotifyWhenInStock) if has_alerts else (OrderChange, NotifyWhenInStock, CancelStockAlert)
    return [change for change in CHANGES.values() if not issubclass(change, left_out)]


def label_of(name: str) -> str:
    """Stored proposals and history outlive the plug-in that made them. Then only its name is known."""
    return str(CHANGES[name].label if name in CHANGES else (OTHER_EVENTS | SHOP_WRITES).get(name, name))


def describe_terms(terms: Terms) -> list[tuple[str, str]]:
    return CHANGES.get(terms.change, Change).describe(terms)


def needs_review(terms: Terms) -> bool:
    """Whether confirming these only makes a request, for staff to answer."""
    if terms.approved_at_once:
        return False
    return terms.by_staff or terms.only_asks or CHANGES.get(terms.change, Change).needs_review
