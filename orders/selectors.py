"""Every read made for a customer. Each starts from the customer, so another's order is simply missing."""

from collections.abc import Sequence

from django.db.models import F, Q, QuerySet, prefetch_related_objects
from django.utils.translation import gettext as _

from orders.common.errors import NotFound
from orders.common.text import number_key
from orders.models import Customer, Order, Variant


def list_orders(
    *, customer: Customer, statuses: Sequence[str] | None = None, query: str | None = None
) -> QuerySet[Order]:
    """Newest first."""
    orders = customer.orders.defer("imported").order_by(F("placed_at").desc(nulls_last=True), "-id")
    if statuses:
        orders = orders.filter(status__in=statuses)
    if query:
        matching = customer.orders.filter(Q(lines__name__icontains=query) | Q(shipments__tracking_number__iexact=query))
        orders = orders.filter(pk__in=matching.values("pk"))
    return orders


def get_order(*, customer: Customer, number: str, lock: bool = False) -> Order:
    orders = customer.orders.select_for_update(no_key=True) if lock else customer.orders
    matches = list(orders.filter(number_key=number_key(number)))
    # A shop may hold both 1001 and #1001. Only the exact spelling tells them apart.
    if len(matches) > 1:
        matches = [order for order in matches if order.number == number]
    if not matches:
        raise NotFound(_("There is no order %(number)s on this account.") % {"number": number})
    return matches[0]


def fetch_parts(orders: Sequence[Order]) -> None:
    """All that a card or a tool tells of them, in one query for each kind of part."""
    prefetch_related_objects(orders, "lines", "payments", "returns", "shipments__events", "shop_writes")


def offered_variants() -> QuerySet[Variant]:
    """A hidden product is on record only to name the lines that hold it."""
    return Variant.objects.filter(product__hidden=False).select_related("product")


def get_variant(*, sku: str) -> Variant:
    try:
        return offered_variants().get(sku=sku)
    except Variant.DoesNotExist:
        raise NotFound(_("There is no product with the SKU %(sku)s.") % {"sku": sku}) from None
