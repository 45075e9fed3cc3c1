"""All that the rules know of a connected shop. `orders.shops` fills it in, as it lies above this package."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from orders.models import Order

if TYPE_CHECKING:
    from orders.terms import Terms


class Shop(Protocol):
    def can_make(self, order: Order, terms: "Terms") -> bool: ...


connected: Callable[[], Shop | None] = lambda: None  # noqa: E731


def is_being_written(order: Order) -> bool:
    return connected() is not None and order.shop_writes.filter(status="applying").exists()


def can_make(order: Order, terms: "Terms") -> bool:
    """Nothing here can collect money, so a change that needs a further payment is always for staff."""
    shop, needs_payment = connected(), any(movement.kind == "payment" for movement in terms.movements)
    return bool(shop and order.shop_id and not needs_payment and shop.can_make(order, terms))
