"""Fixed queries about the whole shop, for staff. Days are the shop's, and currencies are never added together."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

from django.conf import settings
from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.errors import NotFound
from orders.common.text import number_key
from orders.models import Order, Shipment
from orders.money import tidy

Period = Literal["today", "yesterday", "last_7_days", "last_30_days", "this_month", "last_month", "this_year"]
# A report's row: the columns that it is grouped by, `orders`, and in most reports `amount` and `currency`.
Row = dict[str, Any]
SOLD = [Order.Status.PAID, Order.Status.SHIPPED, Order.Status.DELIVERED]


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone())


def days_of(period: Period) -> tuple[date, date]:
    """The first and the last day."""
    today = timezone.localdate()
    yesterday, end_of_last_month = today - timedelta(1), today - timedelta(today.day)
    return {
        "today": (today, today),
        "yesterday": (yesterday, yesterday),
        "last_7_days": (today - timedelta(6), today),
        "last_30_days": (today - timedelta(29), today),
        "this_month": (today.replace(day=1), today),
        "last_month": (end_of_last_month.replace(day=1), end_of_last_month),
        "this_year": (today.replace(month=1, day=1), today),
    }[period]


def placed_between(first: date, last: date) -> QuerySet[Order]:
    return Order.objects.filter(placed_at__gte=start_of(first), placed_at__lt=start_of(last + timedelta(1)))


def undated_orders() -> int:
    return Order.objects.filter(placed_at=None).count()


def totals(orders: QuerySet[Order], *groups: str) -> QuerySet[Order, Row]:
    return orders.values(*groups, "currency").annotate(orders=Count("pk"), amount=Sum("total"))


def tidied(rows: Iterable[Row]) -> list[Row]:
    return [row | {"amount": tidy(row["amount"])} for row in rows]


def top_by_orders(first: date, last: date, *, limit: int) -> list[Row]:
    placed = placed_between(first, last).exclude(status=Order.Status.CANCELLED)
    counted = placed.values("customer", name=F("customer__name")).annotate(orders=Count("pk"))
    return [dict(row) for row in counted.order_by("-orders", "customer")[:limit]]


def top_by_spend(first: date, last: date, *, limit: int) -> list[Row]:
    """One ranking for each currency."""
    sold = placed_between(first, last).filter(status__in=SOLD).annotate(name=F("customer__name"))
    currencies = sold.order_by("currency").values_list("currency", flat=True).distinct()
    rankings = [totals(sold.filter(currency=currency), "customer", "name") for currency in currencies]
    return [row for ranking in rankings for row in tidied(ranking.order_by("-amount", "customer")[:limit])]


def sales(first: date, last: date, *, by: Literal["status", "day"]) -> list[Row]:
    placed = placed_between(first, last)
    if by == "day":
        placed = placed.filter(status__in=SOLD).annotate(day=TruncDate("placed_at"))
    return tidied(totals(placed, by).order_by("currency", by))


def sales_totals(first: date, last: date) -> list[Row]:
    return tidied(totals(placed_between(first, last).filter(status__in=SOLD)).order_by("currency"))


def late_parcels(*, days: int) -> QuerySet[Any]:
    """Undelivered parcels that report a problem or have not moved for that long, the longest first."""
    under_way = Shipment.objects.filter(order__status=Order.Status.SHIPPED).exclude(status=Shipment.Status.DELIVERED)
    # A parcel that nobody tracks stays "shipped" for good, and years of those would bury the ones that are late.
    long_ago = timezone.now() - timedelta(days + settings.SUPPORT_TRANSIT_DAYS)
    under_way = under_way.exclude(status="", events=None, order__shipped_at__lt=long_ago)
    moved = under_way.annotate(last_news=Coalesce(Max("events__at"), "order__shipped_at", "order__placed_at"))
    late = moved.filter(Q(last_news__lt=timezone.now() - timedelta(days)) | Q(status=Shipment.Status.PROBLEM))
    return late.select_related("order__customer").order_by("last_news", "pk")


def find_order(number: str) -> Order:
    orders = Order.objects.filter(number_key=number_key(number))
    order = orders.filter(number=number).first() or orders.first()
    if order:
        return order
    raise NotFound(_("The shop has no order %(number)s.") % {"number": number})
