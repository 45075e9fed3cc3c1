from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.admin.edits import NOTHING, Model, field_of, in_words, label, summary
from orders.admin.readable import currency_of
from orders.models import Customer, ImportConflict, Order, PaymentMethod


def subject_of(conflict: ImportConflict) -> tuple[Model, str, str]:
    """The model, the field's name, and the payment method's ID if it is a field of one, as in `gift.balance`."""
    method, _dot, name = conflict.field.rpartition(".")
    return PaymentMethod if method else Order if conflict.order_id else Customer, name, method


def side_of(conflict: ImportConflict, value: Any) -> str:
    model, name, _method = subject_of(conflict)
    field, currency = field_of(model, name), currency_of(conflict)
    if not (value and field and field.one_to_many):
        return in_words(model, name, value, currency)
    entries = value if isinstance(value, list) else [value]
    return format_html_join("", "<div>{}</div>", ([summary(field.related_model, row, currency)] for row in entries))


@admin.register(ImportConflict)
class ImportConflictAdmin(ReadOnly, admin.ModelAdmin):
    list_display = fields = ("at", "order", "customer", "about", "here", "imported", "import_won", "settled")
    list_filter = ["settled"]
    list_select_related = ["order", "customer"]
    ordering = ["settled", "-id"]
    actions = ["settle"]
    empty_value_display = NOTHING

    @admin.display(description=_("field"), ordering="field")
    def about(self, conflict: ImportConflict) -> str:
        model, name, method = subject_of(conflict)
        return " · ".join(filter(None, [method, label(model, name)]))

    @admin.display(description=_("value here"))
    def here(self, conflict: ImportConflict) -> str:
        return side_of(conflict, conflict.ours)

    @admin.display(description=_("imported value"))
    def imported(self, conflict: ImportConflict) -> str:
        return side_of(conflict, conflict.theirs)

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.change_importconflict")

    @admin.action(description=_("Mark as settled"), permissions=["settle"])
    def settle(self, request: HttpRequest, conflicts: QuerySet[ImportConflict]) -> None:
        conflicts.update(settled=True)
