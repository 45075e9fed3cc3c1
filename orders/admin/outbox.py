from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from orders import outbox
from orders.admin.common import ReadOnly
from orders.models import Delivery


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["created_at", "what", "subject", "status", "attempts", "error"]
    list_filter = ["status"]
    search_fields = ["subject"]
    actions = ["send_again", "skip"]

    @admin.display(description=_("kind"), ordering="kind")
    def what(self, delivery: Delivery) -> str:
        label = outbox.KINDS[delivery.kind].label if delivery.kind in outbox.KINDS else delivery.kind
        return " · ".join(filter(None, [str(label), delivery.event]))

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.has_perm("orders.view_webhook") or self.has_resend_permission(request)

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.change_webhook")

    @admin.action(description=_("Send again"), permissions=["resend"])
    def send_again(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        outbox.send_again(deliveries)

    @admin.action(description=_("Skip, and let later ones go"), permissions=["resend"])
    def skip(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        deliveries.exclude(status=Delivery.Status.DELIVERED).update(status=Delivery.Status.SKIPPED)
