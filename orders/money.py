from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from babel.numbers import format_currency, get_currency_precision
from django.db import models
from django.utils.translation import get_language, to_locale

CENT = Decimal("0.01")
MILL = Decimal("0.001")


def tidy(amount: Decimal) -> Decimal:
    """Two decimal places, or three for the amounts that need them (dinars)."""
    cents = amount.quantize(CENT)
    return cents if cents == amount else amount.quantize(MILL)


def smallest_coin(currency: str) -> Decimal:
    """A whole yen, a cent, a thousandth of a dinar."""
    return Decimal(10) ** -min(get_currency_precision(currency), 3)


def round_money(amount: Decimal, currency: str) -> Decimal:
    return tidy(amount.quantize(smallest_coin(currency), ROUND_HALF_UP))


def format_money(amount: Decimal | str, currency: str) -> str:
    if not currency:
        return str(amount)
    return format_currency(Decimal(amount), currency, locale=to_locale(get_language()), decimal_quantization=False)


class MoneyField(models.DecimalField):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs |= {"max_digits": 15, "decimal_places": 3}
        super().__init__(*args, **kwargs)

    def from_db_value(self, value: Decimal | None, *_: object) -> Decimal | None:
        return None if value is None else tidy(value)
