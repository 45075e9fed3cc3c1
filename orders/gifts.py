"""What customers get with nothing sent back, and the owner's limit on it.

A change names its `gift` in its terms, and asks `is_within_goodwill` whether that needs staff. Confirm asks again under
the customer's lock, and the write is stored with its gift, so two conversations cannot both spend one allowance.
"""

from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import Q, Sum
from django.utils import timezone

from orders.allowances import in_shop_currency
from orders.models import Gift, Order, ShopWrite
from orders.pricing import ZERO
from orders.terms import Terms

GOODWILL_PERIOD = timedelta(days=365)


def goodwill_used(customer_id: str) -> Decimal:
    """In the shop's currency. An order's gifts go with it, as when a guest's orders pass to their account."""
    theirs = Q(write__customer=customer_id) | Q(write__order__customer=customer_id)
    gifts = Gift.objects.standing().filter(theirs, by_staff=False, at__gt=timezone.now() - GOODWILL_PERIOD)
    return gifts.aggregate(used=Sum("worth"))["used"] or ZERO


def is_within_goodwill(order: Order, amount: Decimal) -> bool:
    """Whether its customer may get this much more with no staff."""
    limit = Decimal(str(settings.SUPPORT_GOODWILL_UP_TO))
    worth = in_shop_currency(amount, order.currency) if limit else None
    return worth is not None and goodwill_used(order.customer_id) + worth <= limit


def record_gift(write: ShopWrite, *, by_staff: bool) -> None:
    terms = Terms.model_validate(write.terms)
    if terms.gift:
        worth = in_shop_currency(terms.gift, terms.currency)
        Gift.objects.create(write=write, amount=terms.gift, worth=worth, by_staff=by_staff or terms.by_staff)


def is_goodwill(refund: ShopWrite) -> bool:
    """Whether the owner's limit has approved it already."""
    return Gift.objects.filter(write=refund.follows_id, by_staff=False).exists()
