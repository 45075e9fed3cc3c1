from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.admin.edits import NOTHING, Model, field_of, in_words, label, summary
from orders.admin.readable import currency_of
from orders.changes.base import Actor
from orders.common.errors import Refused
from orders.models import Customer, ImportConflict, Order, Payment, PaymentMethod
from orders.money import format_money
from orders.store.records import PaymentRecord
from orders.store.settling import Doubt, doubt_in, settle_ledger

ANSWERS = {
    "included": _("It is among the imported amounts. Count it once, at the shop's figure."),
    "separate": _("The imported amounts are something else. Count both."),
}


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


def entry_in_words(entry: PaymentRecord, currency: str) -> str:
    at = in_words(Payment, "at", entry.at.isoformat(), currency) if entry.at else ""
    amount = f"{Payment.Kind(entry.kind).label} {format_money(entry.amount, currency)}"
    return " · ".join(filter(None, [amount, entry.method, at, entry.id]))


class LedgerForm(forms.Form):
    """A question for each of our entries that the import may hold."""

    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, doubt: Doubt, currency: str) -> None:
        super().__init__(data, initial={"seen": doubt.digest()}, label_suffix="")
        self.questions = {f"entry_{position}": entry for position, entry in enumerate(doubt.questions())}
        for name, entry in self.questions.items():
            words = _("Made here: %(entry)s") % {"entry": entry_in_words(entry, currency)}
            self.fields[name] = forms.ChoiceField(label=words, choices=ANSWERS, widget=forms.RadioSelect)

    def included(self) -> list[PaymentRecord]:
        return [entry for name, entry in self.questions.items() if self.cleaned_data[name] == "included"]


@admin.register(ImportConflict)
class ImportConflictAdmin(ReadOnly, admin.ModelAdmin):
    list_display = fields = (
        "at",
        "order",
        "settled",
        "stops_refunds",
        "customer",
        "about",
        "here",
        "imported",
        "import_won",
    )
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
        unanswered = conflicts.filter(stops_refunds=True, settled=False, order__shop_id=None)
        for conflict in unanswered:
            message = _("Open the conflict of order %(number)s, and say what the imported amounts are.")
            messages.warning(request, message % {"number": conflict.order})
        conflicts.exclude(pk__in=unanswered).update(settled=True)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        conflict = self.get_object(request, object_id)
        order = conflict.order if conflict and conflict.stops_refunds and not conflict.settled else None
        if not (conflict and order and order.has_refunds_stopped() and self.has_settle_permission(request)):
            return super().change_view(request, object_id, *args, **kwargs)
        doubt = doubt_in(conflict)
        form = LedgerForm(request.POST or None, doubt, order.currency)
        if form.is_valid():
            actor = Actor.staff(request.user.get_username())
            try:
                settle_ledger(
                    conflict=conflict, seen=form.cleaned_data["seen"], included=form.included(), actor=actor.name
                )
            except Refused as refusal:
                messages.error(request, str(refusal))
                return redirect(request.path)
            messages.success(request, _("The ledger of order %(number)s is settled.") % {"number": order.number})
            return redirect("admin:orders_importconflict_changelist")
        context = {
            "title": _("Settle the ledger of order %(number)s") % {"number": order.number},
            "here": [entry_in_words(entry, order.currency) for entry in doubt.ledger],
            "imported": [entry_in_words(entry, order.currency) for entry in doubt.theirs],
            "form": form,
        }
        return render(request, "orders/settle_ledger.html", self.admin_site.each_context(request) | context)
