"""The owner's limits are amounts in the shop's currency. This gives them in an order's."""

from decimal import ROUND_UP, Decimal

from babel.numbers import get_currency_precision
from django.conf import settings
from django.db.models import Count

from orders.models import Order


def shop_currency() -> str:
    if settings.SUPPORT_CURRENCY:
        return settings.SUPPORT_CURRENCY
    commonest = Order.objects.values("currency").annotate(orders=Count("pk")).order_by("-orders", "currency").first()
    return commonest["currency"] if commonest else ""


def allowance(limit: Decimal | float, currency: str) -> Decimal:
    """Nothing in another currency, unless the owner has said what the limits are worth in it."""
    if not limit:
        return Decimal(0)
    rate = 1 if currency == shop_currency() else settings.SUPPORT_LIMIT_RATES.get(currency, 0)
    smallest_coin = Decimal(10) ** -get_currency_precision(currency)
    return (Decimal(str(limit)) * Decimal(str(rate))) // smallest_coin * smallest_coin


def in_shop_currency(amount: Decimal, currency: str) -> Decimal | None:
    """Rounded up, so that no sum of them slips under a limit. `None` if the owner has given no rate."""
    own = shop_currency()
    if currency == own:
        return amount
    rate = settings.SUPPORT_LIMIT_RATES.get(currency)
    if not rate:
        return None
    return (amount / Decimal(str(rate))).quantize(Decimal(10) ** -get_currency_precision(own), ROUND_UP)
