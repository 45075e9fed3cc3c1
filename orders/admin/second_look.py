"""The box that a form shows for a doubtful refund. `orders/second_look.html` draws it."""

from dataclasses import dataclass
from decimal import Decimal

from orders.money import format_money


@dataclass(frozen=True)
class SecondLook:
    doubt: str
    amount: str  # Also the box's value, so that a tick counts for no other amount.


def ask_again(doubt: str, refund: Decimal, currency: str, *, checked: str) -> SecondLook | None:
    amount = format_money(refund, currency) if doubt else ""
    return SecondLook(doubt, amount) if doubt and checked != amount else None
