from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ONE_LINE, AddressField, FixedOnceSaved, ReadOnly, ShopForm
from orders.admin.history import HistoryInline, RecordsEdits, RecordsEditsOfOrder, UnchangedSinceOpened
from orders.changes.ledger import Ledger
from orders.connectors import connected_shop
from orders.errors import Refused
from orders.models import ImportConflict, Line, Order, Payment, Return, Shipment, TrackingEvent
from orders.money import format_money
from orders.text import number_key


class Inline(admin.TabularInline):
    form = ShopForm
    formfield_overrides = ONE_LINE
    extra = 0


class LineForm(ShopForm):
    def clean(self) -> dict[str, Any]:
        line: dict[str, Any] = super().clean()
        if "quantity" in line and (line.get("shipped_quantity") or 0) > line["quantity"]:
            self.add_error("shipped_quantity", _("More units cannot have shipped than were ordered."))
        return line


class LineInline(Inline):
    model = Line
    form = LineForm
    formfield_overrides = ONE_LINE | {models.CharField: {"widget": forms.TextInput({"size": 12})}}


class LedgerFormSet(forms.BaseInlineFormSet):
    """Holds staff's entries to the same rules as a customer's changes."""

    def clean(self) -> None:
        entries = [form.cleaned_data for form in self.extra_forms if form.has_changed() and form.is_valid()]
        if not entries:
            return
        if not self.instance.pk or len(entries) > 1:
            raise forms.ValidationError(_("Save the order first, then add one ledger entry at a time."))
        ledger, amount, code = Ledger(self.instance), entries[0]["amount"], entries[0]["method"]
        if entries[0]["kind"] == Payment.Kind.REFUND:
            if amount > ledger.net:
                raise forms.ValidationError(_("A refund cannot be more than what has been paid."))
            amount = -amount
        try:
            self.movements = ledger.settlement(amount, ledger.choose(code or None))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def save(self, commit: bool = True) -> list[Payment]:
        self.new_objects, self.changed_objects, self.deleted_objects = [], [], []
        Ledger(self.instance).write(getattr(self, "movements", []))
        return []


class ShownAmount(forms.NumberInput):
    """Admin would show a stored amount with the column's three decimals, whatever its currency."""

    read_only = True

    def render(self, name: str, value: Any, *args: Any, **kwargs: Any) -> Any:
        return format_money(value, self.attrs["currency"])


class PaymentForm(ShopForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and "amount" in self.fields:
            self.fields["amount"].widget = ShownAmount({"currency": self.instance.order.currency})


class PaymentInline(Inline):
    """Entries are added, never rewritten: a mistake is put right with another entry."""

    model = Payment
    form = PaymentForm
    formset = LedgerFormSet
    can_delete = False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ShipmentForm(ShopForm):
    status = forms.ChoiceField(label=_("Status"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = {"": "", self.instance.status: self.instance.status} | dict(Shipment.Status.choices)
        self.fields["status"].choices = choices  # type: ignore[attr-defined]


class ShipmentInline(Inline):
    model = Shipment
    form = ShipmentForm
    show_change_link = True


class ReturnInline(ReadOnly, Inline):
    model = Return
    fields = ["kind", "status", "price_difference"]
    show_change_link = True


class OrderForm(UnchangedSinceOpened):
    address = AddressField(label=_("Delivery address"))


@admin.register(Order)
class OrderAdmin(FixedOnceSaved, RecordsEdits):
    form = OrderForm
    fixed_fields = ["number", "customer"]
    fields = [
        "number",
        "customer",
        "status",
        ("total", "currency"),
        ("discount", "tax"),
        "shipping_fee",
        "placed_at",
        "delivered_at",
        "address",
        "seen",
    ]
    list_display = ["number", "customer", "status", "amount", "placed_at"]
    list_filter = ["status", "placed_at"]
    list_select_related = ["customer"]
    search_fields = ["number", "customer__name", "=customer__email", "=shipments__tracking_number"]
    autocomplete_fields = ["customer"]
    ordering = ["-id"]
    inlines = [LineInline, PaymentInline, ShipmentInline, ReturnInline, HistoryInline]

    @admin.display(description=_("total"), ordering="total")
    def amount(self, order: Order) -> str:
        return format_money(order.total, order.currency)

    def get_readonly_fields(self, request: HttpRequest, obj: object = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), "in_the_shop"]

    def get_fields(self, request: HttpRequest, obj: Order | None = None) -> list[Any]:
        fields = list(super().get_fields(request, obj))
        return ["in_the_shop", *fields] if obj and obj.shop_id and connected_shop() else fields

    @admin.display(description=_("In the shop"))
    def in_the_shop(self, order: Order) -> str:
        shop, note = connected_shop(), _("Edit this order in the shop. Its next reading replaces what is edited here.")
        if not (shop and order.shop_id and (link := shop.link_to(order.shop_id))):
            return str(note)
        return format_html('<a href="{}" target="_blank" rel="noopener">{} ↗</a><br>{}', link, shop.label, note)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Order], search_term: str
    ) -> tuple[QuerySet[Order], bool]:
        if search_term and (numbered := queryset.filter(number_key=number_key(search_term))).exists():
            return numbered, False
        return super().get_search_results(request, queryset, search_term)

    def save_related(
        self, request: HttpRequest, form: forms.ModelForm, formsets: list[forms.BaseInlineFormSet], change: bool
    ) -> None:
        super().save_related(request, form, formsets, change)
        if form.instance.status == Order.Status.CANCELLED and Ledger(form.instance).net:
            messages.warning(request, _("This order is cancelled but not refunded. Add the refund to its ledger."))


class TrackingEventInline(Inline):
    model = TrackingEvent


@admin.register(Shipment)
class ShipmentAdmin(RecordsEditsOfOrder):
    form = ShipmentForm
    list_display = ["tracking_number", "carrier", "order", "get_status_display"]
    list_select_related = ["order"]
    search_fields = ["tracking_number", "order__number"]
    autocomplete_fields = ["order"]
    inlines = [TrackingEventInline]


@admin.register(ImportConflict)
class ImportConflictAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["at", "order", "customer", "field", "ours", "theirs", "import_won", "settled"]
    list_filter = ["settled"]
    list_select_related = ["order", "customer"]
    ordering = ["settled", "-id"]
    actions = ["settle"]

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.change_importconflict")

    @admin.action(description=_("Mark as settled"), permissions=["settle"])
    def settle(self, request: HttpRequest, conflicts: QuerySet[ImportConflict]) -> None:
        conflicts.update(settled=True)
