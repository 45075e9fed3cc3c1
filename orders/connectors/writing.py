"""The life of a write to the connected shop."""

from collections.abc import Callable, Collection

from orders.changes.base import Actor, Decision
from orders.changes.terms import Terms
from orders.connectors import connected_shop
from orders.models import Return, ShopWrite

LISTENERS: list[Callable[[ShopWrite], None]] = []


def goes_to_the_shop(decision: Decision) -> bool:
    return connected_shop() is not None


def begin(decision: Decision) -> ShopWrite:
    """The caller holds the customer's lock, in a transaction."""
    raise NotImplementedError


def begin_review(
    request: Return, terms: Terms, *, accept: bool, actor: Actor, declined: Collection[int] = ()
) -> ShopWrite:
    """For every decision on a return while a shop is connected. `write.request` is the return. May raise `Refused`."""
    raise NotImplementedError


def approve(write: ShopWrite, actor: Actor) -> None:
    """Like the three below, it takes the customer's lock itself, and may raise `Refused`."""
    raise NotImplementedError


def mark_done(write: ShopWrite, actor: Actor) -> None:
    raise NotImplementedError


def decline(write: ShopWrite, actor: Actor, reason: str) -> None:
    raise NotImplementedError


def try_again(write: ShopWrite, actor: Actor) -> None:
    raise NotImplementedError
