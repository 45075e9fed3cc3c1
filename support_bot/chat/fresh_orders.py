"""With a connected shop, what a customer asks about is first brought up to date. Call these outside a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from orders import carriers
from orders.changes.problems import ReportProblem
from orders.common.errors import NotFound, TooFast
from orders.models import Customer, Order
from orders.selectors import get_order
from orders.shops import connected_shop, fresh
from orders.shops.reading import connection_of
from support_bot.limits import count

# For each customer, in a minute. Past these, our copy is used.
ORDER_READS, SEARCHES = 20, 6

may_refresh = ContextVar("may_refresh", default=True)


@contextmanager
def from_our_copy() -> Iterator[None]:
    """Ask neither the shop nor a carrier. What they say is stored, and can move an order on."""
    token = may_refresh.set(False)
    try:
        yield
    finally:
        may_refresh.reset(token)


def get_fresh_order(*, customer: Customer, number: str) -> tuple[Order, str]:
    """The order, and a warning if the shop could not confirm it."""
    shop = connected_shop()
    if not shop or not may_refresh.get():
        return get_order(customer=customer, number=number), ""
    try:
        order = get_order(customer=customer, number=number)
    except NotFound as missing:
        warning = look_for_new_orders(customer)
        if warning:
            raise NotFound(f"{missing} {warning}") from None
        return get_order(customer=customer, number=number), ""
    if order.shop_id and fresh.is_stale(order) and is_allowed("order reads", customer, ORDER_READS):
        has_answered = fresh.read_order_again(shop, order.shop_id)
        order = get_order(customer=customer, number=number)  # The shop may have deleted it, or given it to another.
        if not has_answered:
            return order, out_of_date(order.read_at)
    return order, ""


def look_for_new_orders(customer: Customer) -> str:
    """Returns a warning if the shop could not be asked."""
    shop = connected_shop()
    if not shop or not may_refresh.get() or not is_allowed("order searches", customer, SEARCHES):
        return ""
    if fresh.read_newest_orders(shop, customer.pk):
        return ""
    return out_of_date(connection_of(shop).values_list("synced_at", flat=True).first())


def refresh_parcels(order: Order) -> set[int]:
    """Returns the ids of those whose news could not be had."""
    return carriers.refresh(order) if may_refresh.get() else set()


def refresh_before_change(customer: Customer, change: object) -> str:
    number = getattr(change, "order_number", None)
    warning = get_fresh_order(customer=customer, number=number)[1] if number and connected_shop() else ""
    if isinstance(change, ReportProblem):  # It is judged by tracking.
        refresh_parcels(get_order(customer=customer, number=change.order_number))
    return warning


def is_allowed(what: str, customer: Customer, limit: int) -> bool:
    try:
        count(what, customer.pk, limit=limit, seconds=60)
    except TooFast:
        return False
    return True


def out_of_date(read_at: datetime | None) -> str:
    if not read_at:
        return _("The shop's system could not be checked just now, so recent orders may be missing.")
    message = _("The shop's system could not confirm these details just now. They were last checked %(age)s ago.")
    return message % {"age": timesince(read_at, depth=1)}
