"""The orders beside a conversation, with what staff can do to each."""

from dataclasses import dataclass, replace

from orders.carriers import why_not_tracked
from orders.changes.base import Actor, OrderChange
from orders.changes.return_window import is_under_way
from orders.changes.staff import changes_for
from orders.models import Customer, Order
from orders.money import format_money
from orders.selectors import list_orders
from orders.shops import current_shop
from orders.store.stored import ORDER_PARTS
from support_bot.cards.parts import Card, ChangeButton, buttons, order_card
from support_bot.desk.saved_replies import order_in_question, recent_orders
from support_bot.models import Conversation, CustomerLink

ORDERS_ON_A_PAGE = 5


@dataclass(frozen=True)
class OrderRow:
    order: Order
    card: Card
    total: str
    shop_link: str
    changes: list[ChangeButton]
    is_being_written: bool
    is_exception: bool  # The customer cannot send anything back, though staff can for them.
    is_under_way: bool
    is_discussed: bool
    untracked: dict[str, str]  # Tracking numbers, each with the reason.


@dataclass(frozen=True)
class OrdersPage:
    rows: list[OrderRow]
    newer: int | None
    older: int | None


def orders_page(conversation: Conversation, customer: Customer, actor: Actor, page: int = 1) -> OrdersPage:
    """Newest first, after the one that is being discussed."""
    discussed, start = order_in_question(conversation, recent_orders(conversation)), (page - 1) * ORDERS_ON_A_PAGE
    others = list_orders(customer=customer).exclude(pk__in=[discussed.pk] if discussed else [])
    others = others.prefetch_related(*ORDER_PARTS, "shop_writes")
    found = list(others[start : start + ORDERS_ON_A_PAGE + 1])
    orders = ([discussed] if discussed and page == 1 else []) + found[:ORDERS_ON_A_PAGE]
    rows = [row_of(order, actor, is_discussed=order == discussed) for order in orders]
    return OrdersPage(rows, newer=page - 1 or None, older=page + 1 if len(found) > ORDERS_ON_A_PAGE else None)


def linked_orders(link: CustomerLink, actor: Actor) -> OrdersPage:
    """The linked order, or else the newest. None can be changed from here, as the sender would be told of it."""
    orders = list_orders(customer=link.customer).prefetch_related(*ORDER_PARTS, "shop_writes")
    shown = orders.filter(pk=link.order_id) if link.order_id else orders[:ORDERS_ON_A_PAGE]
    rows = [replace(row_of(order, actor, is_discussed=bool(link.order_id)), changes=[]) for order in shown]
    return OrdersPage(rows, newer=None, older=None)


def row_of(order: Order, actor: Actor, *, is_discussed: bool) -> OrderRow:
    card, is_being_written = order_card(order), order.is_being_written()
    changes = [change for change in changes_for(actor).values() if issubclass(change, OrderChange)]
    possible = [] if is_being_written else buttons(change for change in changes if not change.obstacle(order))
    for_staff_only = [button["tool"] for button in possible if button not in card["changes"]]
    reasons = {parcel.tracking_number: why_not_tracked(parcel) for parcel in order.shipments.all()}
    return OrderRow(
        order=order,
        card=card,
        total=format_money(order.total, order.currency),
        shop_link=current_shop().link_to(order.shop_id),
        changes=possible,
        is_being_written=is_being_written,
        is_exception=bool({"request_return", "request_exchange"} & {*for_staff_only}),
        is_under_way=is_under_way(order),
        is_discussed=is_discussed,
        untracked={number: reason for number, reason in reasons.items() if reason},
    )
