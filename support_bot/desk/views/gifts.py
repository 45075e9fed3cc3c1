"""The dashboard's part on what was given away, and to whom."""

from datetime import date, datetime, time

from django.contrib.auth.models import User
from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from orders.allowances import shop_currency
from orders.changes import label_of
from orders.changes.base import STAFF
from orders.models import Customer, Gift, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Terms

MAX_ROWS = 15


def gift_row(gift: Gift, names: dict[str, str]) -> dict[str, object]:
    write = gift.write
    assert write.order
    report = Terms.model_validate(write.terms).report
    username = (write.decided_by or write.actor).removeprefix(STAFF)
    return {
        "at": gift.at,
        "customer": write.customer,
        "order": write.order,
        "why": f"{report.problem.label} · {report.remedy.label}" if report else label_of(write.change),
        "amount": format_money(gift.amount, write.order.currency),
        "staff": (names.get(username) or username) if gift.by_staff else "",
    }


def gifts_since(first: date) -> dict[str, object]:
    start = timezone.make_aware(datetime.combine(first, time.min))
    gifts = Gift.objects.standing().filter(at__gte=start).exclude(write__status=ShopWrite.Status.BY_HAND)
    totals = gifts.aggregate(
        automatic=Sum("worth", filter=Q(by_staff=False), default=ZERO),
        staff=Sum("worth", filter=Q(by_staff=True), default=ZERO),
        unrated=Count("pk", filter=Q(worth=None)),
    )
    latest = list(gifts.select_related("write__customer", "write__order").order_by("-pk")[:MAX_ROWS])
    if not latest:
        return {}
    by_customer = gifts.values(who=F("write__customer")).annotate(count=Count("pk"), total=Sum("worth", default=ZERO))
    most = list(by_customer.order_by("-total", "who")[:MAX_ROWS])
    customers, currency = Customer.objects.in_bulk([row["who"] for row in most]), shop_currency()
    names = {user.username: user.get_full_name() for user in User.objects.filter(is_staff=True)}
    return {
        "automatic": format_money(totals["automatic"], currency),
        "by_staff": format_money(totals["staff"], currency),
        "unrated": totals["unrated"],
        "latest": [gift_row(gift, names) for gift in latest],
        "customers": [
            {"customer": customers[row["who"]], "count": row["count"], "total": format_money(row["total"], currency)}
            for row in most
        ],
    }
