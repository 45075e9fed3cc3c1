from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.admin.common import ReadOnly
from orders.models import Delivery, Order, ShopConnection, UnreadableRecord
from orders.shops import connected_shop
from orders.shops.reading import connection_of
from orders.shops.sync import ask_for_sync
from orders.shops.webhooks import SHOP_READ

RECORDS_ON_A_PAGE = 50


@admin.register(ShopConnection)
class ShopConnectionAdmin(ReadOnly, admin.ModelAdmin):
    """There is one connection, so its page stands in for the list."""

    fields = ["name"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return connected_shop() is not None and super().has_module_permission(request)

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        may_sync = request.user.has_perm("orders.change_shopconnection")
        if not (may_sync if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        context = self.admin_site.each_context(request) | {"title": _("Shop connection")}
        shop = connected_shop()
        if shop:
            if request.method == "POST":
                ask_for_sync(shop)
                messages.success(request, _("The worker starts a sync in a few seconds."))
                return HttpResponseRedirect(request.path)
            state = connection_of(shop).first() or ShopConnection()
            records = Paginator(UnreadableRecord.objects.order_by("pk"), RECORDS_ON_A_PAGE)
            page = records.get_page(request.GET.get("page"))
            context |= {
                "shop": shop,
                "state": state,
                "is_syncing": state.leased_until and state.leased_until > timezone.now(),
                "orders": Order.objects.exclude(shop_id=None).count(),
                "last_webhook": Delivery.objects.filter(kind=SHOP_READ.name).order_by("pk").last(),
                "page": page,
                "records": [(row, shop.link_to(row.shop_id) if row.kind == "order" else "") for row in page],
                "may_sync": may_sync,
            }
        return TemplateResponse(request, "orders/connection.html", context)
