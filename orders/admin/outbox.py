import json
from collections.abc import Iterator

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from orders import outbox
from orders.admin.common import ReadOnly
from orders.changes import label_of
from orders.models import Delivery

SUBJECTS = {"order": _("order"), "customer": _("customer"), "product": _("product")}


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each value of a webhook, under the name that its receiver knows it by."""
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, f"{path}.{key}".lstrip("."))
    elif value is not None:
        yield path, value


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["created_at", "what", "about", "status", "attempts", "error"]
    fields = ["created_at", "what", "about", "status", "attempts", "error", "due_at", "message_id", "content"]
    list_filter = ["status"]
    search_fields = ["subject"]
    actions = ["send_again", "skip"]

    @admin.display(description=_("kind"), ordering="kind")
    def what(self, delivery: Delivery) -> str:
        label = outbox.KINDS[delivery.kind].label if delivery.kind in outbox.KINDS else delivery.kind
        return " · ".join(filter(None, [str(label), label_of(delivery.event)]))

    @admin.display(description=_("subject"), ordering="subject")
    def about(self, delivery: Delivery) -> str:
        kind, space, key = delivery.subject.partition(" ")
        return f"{SUBJECTS.get(kind, kind)}{space}{key}"

    @admin.display(description=_("body"))
    def content(self, delivery: Delivery) -> str:
        try:
            body = json.loads(delivery.body)
        except ValueError:
            return delivery.body
        return format_html_join("", "<div><code>{}</code> {}</div>", leaves(body))

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.has_perm("orders.view_webhook") or self.has_resend_permission(request)

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.change_webhook")

    @admin.action(description=_("Send again"), permissions=["resend"])
    def send_again(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        outbox.send_again(deliveries)

    @admin.action(description=_("Skip, and let later ones go"), permissions=["resend"])
    def skip(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        outbox.skip(deliveries)
