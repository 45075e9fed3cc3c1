"""Who changed what, and keeping staff from overwriting a change that they have not seen."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly, ShopForm
from orders.changes import describe_terms, label_of
from orders.changes.base import Actor, lock_customer
from orders.changes.terms import Terms
from orders.exporting import Data, customer_data, digest, order_data
from orders.models import Customer, HistoryEntry, Order

ACTORS = {"carrier": _("Carrier"), "customer": _("Customer"), "import": _("The shop's system")}


def data_of(row: Order | Customer) -> Data:
    if isinstance(row, Order):
        return order_data(Order.objects.get(pk=row.pk))
    return customer_data(Customer.objects.get(pk=row.pk))


class UnchangedSinceOpened(ShopForm):
    """A form opened before a customer cancelled would otherwise put the order back to paid."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.before: Data = {}
        if not self.instance._state.adding:
            if self.is_bound:
                lock_customer(getattr(self.instance, "customer_id", self.instance.pk))
            self.before = data_of(self.instance)
            self.initial["seen"] = digest(self.before)

    def clean(self) -> dict[str, Any]:
        if "seen" in self.changed_data:
            raise forms.ValidationError(_("This has changed since you opened it. Open it again to see how."))
        return super().clean()


class RecordsEdits(admin.ModelAdmin):
    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        row, after = form.instance, data_of(form.instance)
        fields = sorted(name for name in after | form.before if after.get(name) != form.before.get(name))
        if change and fields:
            owner = {"order": row, "customer": row.customer} if isinstance(row, Order) else {"customer": row}
            actor = Actor.staff(request.user.get_username()).name
            HistoryEntry.objects.create(**owner, actor=actor, change="edit", details={"fields": fields})


class HistoryInline(ReadOnly, admin.TabularInline):
    model = HistoryEntry
    fields = readonly_fields = ("at", "who", "what", "conversation")

    @admin.display(description=_("who"))
    def who(self, entry: HistoryEntry) -> str:
        return str(ACTORS.get(entry.actor, entry.actor.removeprefix("staff:")))

    @admin.display(description=_("change"))
    def what(self, entry: HistoryEntry) -> str:
        if "fields" in entry.details:
            rows = [(str(_("Fields")), ", ".join(entry.details["fields"]))]
        else:
            rows = describe_terms(Terms.model_validate(entry.details))
        return format_html("<strong>{}</strong>{}", label_of(entry.change), format_html_join("", "<br>{}: {}", rows))

    @admin.display(description=_("conversation"))
    def conversation(self, entry: HistoryEntry) -> str:
        if not entry.conversation_id:
            return "-"
        url = reverse("admin:support_bot_conversation_change", args=[entry.conversation_id])
        return format_html('<a href="{}">{}</a>', url, _("Open"))


class AccountHistoryInline(HistoryInline):
    def get_queryset(self, request: HttpRequest) -> QuerySet[HistoryEntry]:
        return super().get_queryset(request).filter(order=None)
