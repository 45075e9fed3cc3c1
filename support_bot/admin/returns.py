from collections import Counter
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.changes.after_delivery import goods_in
from orders.models import Return
from orders.money import format_money
from support_bot.desk.views import returns
from support_bot.desk.views.access import viewable


@admin.register(Return)
class ReturnAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["order", "order__customer", "kind", "goods", "amount", "why", "status"]
    list_filter = ["status", "kind"]
    list_select_related = ["order__customer"]
    search_fields = ["order__number", "order__customer__name", "=order__customer__email", "tracking_number"]
    ordering = ["-status", "-id"]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        """Not in `get_queryset`, since a decision must rest on rows that are read afresh."""
        listing = super().get_changelist_instance(request)
        parts = ("lines", "returns", "payments", "history", "shop_writes", "customer__payment_methods")
        listing.result_list = listing.result_list.prefetch_related(*(f"order__{part}" for part in parts))
        return listing

    @admin.display(description=_("items"))
    def goods(self, entry: Return) -> str:
        swaps = (f" → {item['new_sku']}" if item.get("new_sku") else "" for item in entry.items)
        names = Counter(goods.describe("") + swap for goods, swap in zip(goods_in(entry), swaps, strict=True))
        return format_html_join("", "<div>{} ×&nbsp;{}</div>", names.items())

    @admin.display(description=_("Refund"))
    def amount(self, entry: Return) -> str | None:
        worth = returns.worth_of(entry)
        if worth is None:
            return None
        amount = format_money(abs(worth), entry.order.currency)
        return _("The customer pays %(amount)s") % {"amount": amount} if worth < 0 else amount

    @admin.display(description=_("reason"))
    def why(self, entry: Return) -> str:
        return Truncator(entry.reason).chars(60)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return returns.page(request, viewable(request, Return, object_id))
