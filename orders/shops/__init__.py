"""The shop that carries out changes: the one that is connected, or else a local one. See docs/run/connectors.md."""

from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from orders.common.mail import can_mail
from orders.common.registry import Registry
from orders.models import Order, Return, ShopWrite, StockAlert
from orders.shops.base import Connector
from orders.terms import Terms

CONNECTORS: Registry[Connector] = Registry()


def is_switched_on(change: str) -> bool:
    return change not in settings.SUPPORT_CHANGES_OFF and (change not in StockAlert.CHANGES or can_mail())


def would_go_unheard(order: Order) -> bool:
    """Whether it lives in a system that nothing tells of a change made here."""
    return order.from_sheet and not order.shop_id and not settings.SUPPORT_WEBHOOK_URL


class LocalShop:
    """Our own tables, when no shop is connected. The owner's system hears of each change by webhook."""

    label = ""
    moves_money = False  # It keeps a ledger of what is owed.

    def offers(self, change: str) -> bool:
        return is_switched_on(change)

    def keeps_here(self, order: Order | None, terms: Terms, request: Return | None = None) -> bool:
        """Whether a change, or the review of a `request`, is made at once in our own tables."""
        if terms.change == ShopWrite.INVOICE:
            return False
        is_staffs_work_already = request or terms.change in (*ShopWrite.REQUESTS, ShopWrite.REFUND)
        is_heard = not (order and would_go_unheard(order))
        return bool(is_staffs_work_already or terms.change == ShopWrite.RETURN_TRACKING or is_heard)

    def can_be_sent(self, order: Order | None, terms: Terms) -> bool:
        """Whether a connector can make it. What is neither kept here nor sent is a request for staff."""
        return False

    def can_change_customer(self, customer_id: str, terms: Terms) -> bool:
        """The same, for a change to the customer's own record."""
        return False

    def link_to(self, shop_id: str | None) -> str:
        """An order's page in the shop's own admin, if it has one."""
        return ""


@dataclass(frozen=True)
class ConnectedShop:
    """The same questions, answered for a shop's own system. None of them calls it."""

    connector: Connector
    moves_money = True

    @property
    def label(self) -> str:
        return self.connector.label

    def offers(self, change: str) -> bool:
        """Not even staff can move a payment that a real gateway has taken."""
        return is_switched_on(change) and change != "change_order_payment"

    def keeps_here(self, order: Order | None, terms: Terms, request: Return | None = None) -> bool:
        """Only a stock alert, a forgotten code, and a return that the shop cannot hold."""
        if terms.change in (*StockAlert.CHANGES, ShopWrite.APPLY_CODE):
            return True
        if request:
            step = terms.change if terms.change in (*ShopWrite.APPROVALS, *ShopWrite.LAPSES) else "accept_return"
            return request.made_here or not (request.order.shop_id and step in self.connector.changes)
        if terms.change == ShopWrite.RETURN_TRACKING:
            return True
        return terms.change in ShopWrite.REQUESTS and not self.can_be_sent(order, terms)

    def can_be_sent(self, order: Order | None, terms: Terms) -> bool:
        needs_payment = any(movement.kind == "payment" for movement in terms.movements)  # Nothing here can collect one.
        if terms.change == ShopWrite.REPLACEMENT and terms.change not in self.connector.changes:
            return False
        return bool(order and order.shop_id and not needs_payment and self.connector.can_make(order, terms))

    def can_change_customer(self, customer_id: str, terms: Terms) -> bool:
        return terms.change == "change_contact_details" and self.connector.can_change_customer(customer_id)

    def link_to(self, shop_id: str | None) -> str:
        return self.connector.link_to(shop_id) if shop_id else ""


def current_shop() -> LocalShop | ConnectedShop:
    connector = connected_shop()
    return ConnectedShop(connector) if connector else LocalShop()


def connected_shop() -> Connector | None:
    """For what has to call the shop. Everything else asks `current_shop`."""
    return next(iter(configured_shops()), None)


def configured_shops() -> list[Connector]:
    return [connector for connector in CONNECTORS.values() if connector.is_configured()]


def register_connector(connector: Connector) -> Connector:
    return CONNECTORS.add(connector.name, connector)


def only_one_shop() -> str:
    message = _("Only one shop can be connected. Remove the settings of all but one of these: %(names)s.")
    return message % {"names": ", ".join(shop.label for shop in configured_shops())}
