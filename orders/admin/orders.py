from itertools import chain
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from orders.admin.common import (
    ONE_LINE,
    AddressField,
    FixedOnceSaved,
    ReadOnly,
    RemovableIfEditable,
    ShopForm,
    require_whole_coins,
)
from orders.admin.history import HistoryInline, RecordsEdits, RecordsEditsOfOrder, UnchangedSinceOpened
from orders.admin.inlines import PagedFormSet, PagedInline
from orders.admin.lines import LineForm, LineFormSet
from orders.admin.second_look import SecondLook, ask_again
from orders.changes.ledger import Ledger, require_refunds_allowed
from orders.changes.second_look import doubt_about_refund
from orders.common.errors import Refused
from orders.common.text import number_key
from orders.models import Line, Order, Payment, Return, Shipment, TrackingEvent
from orders.money import format_money
from orders.shops import current_shop
from orders.validation import Text


class Inline(PagedInline):
    form = ShopForm
    formfield_overrides = ONE_LINE


class LineInline(RemovableIfEditable, Inline):
    model = Line
    form = LineForm
    formset = LineFormSet
    formfield_overrides = ONE_LINE | {models.CharField: {"widget": forms.TextInput({"size": 12})}}


class LedgerFormSet(PagedFormSet):
    """Holds staff's entries to the same rules as a customer's changes."""

    second_look: SecondLook | None = None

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
            doubt = doubt_about_refund(self.instance, amount)
            self.second_look = ask_again(doubt, amount, self.instance.currency, checked=self.data.get("checked", ""))
            if self.second_look:
                raise forms.ValidationError(_("Nothing is saved yet. Check the amount below."))
            amount = -amount
        try:
            if amount < 0:
                ledger.require_known_payment()
            self.movements = ledger.settlement(amount, ledger.choose(code or None))
            require_refunds_allowed(self.instance, self.movements)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def save(self, commit: bool = True) -> list[Payment]:
        self.new_objects, self.changed_objects, self.deleted_objects = [], [], []
        movements = getattr(self, "movements", [])
        Ledger(self.instance).write(movements)
        if movements and self.instance.payment_unknown:  # Staff have now said what was paid.
            self.instance.payment_unknown = False
            self.instance.save(update_fields=["payment_unknown"])
        return []


class PaymentInline(Inline):
    """Entries are added, never rewritten: a mistake is put right with another entry."""

    model = Payment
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


class ShipmentInline(RemovableIfEditable, Inline):
    model = Shipment
    form = ShipmentForm
    exclude = ["url"]
    show_change_link = True


class ReturnInline(ReadOnly, Inline):
    model = Return
    fields = ["kind", "status", "price_difference"]
    show_change_link = True


class EditedInTheShop(admin.ModelAdmin):
    """A connected shop's order, or its parcel, is only read here: the next reading would undo an edit."""

    def shop_id_of(self, row: Order | Shipment | None) -> str | None:
        order = row.order if isinstance(row, Shipment) else row
        return order.shop_id if order else None

    def has_change_permission(self, request: HttpRequest, obj: Order | Shipment | None = None) -> bool:
        return not self.shop_id_of(obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Order | Shipment | None = None) -> bool:
        return not self.shop_id_of(obj) and super().has_delete_permission(request, obj)

    def get_fields(self, request: HttpRequest, obj: Order | Shipment | None = None) -> list[Any]:
        fields = list(super().get_fields(request, obj))
        return ["in_the_shop", *fields] if self.shop_id_of(obj) else fields

    @admin.display(description=_("In the shop"))
    def in_the_shop(self, row: Order | Shipment) -> str:
        shop, note = current_shop(), _("Edit this order in the shop. This page shows what was last read from it.")
        link = shop.link_to(self.shop_id_of(row))
        if not link:
            return str(note)
        return format_html('<a href="{}" target="_blank" rel="noopener">{} ↗</a><br>{}', link, shop.label, note)


class OrderForm(UnchangedSinceOpened):
    address = AddressField(label=_("Delivery address"))

    def refuse_slip(self, name: str, value: Any) -> None:
        super().refuse_slip(name, value)
        if name == "currency" and self.instance.pk:
            # These take the new currency too, though they may be on another page or closed to edits.
            rows = [
                *self.instance.lines.values_list("unit_price", "total"),
                *self.instance.payments.values_list("amount"),
                *self.instance.returns.values_list("price_difference"),
            ]
            for amount in filter(None, chain(*rows)):
                require_whole_coins(amount, value)


@admin.register(Order)
class OrderAdmin(FixedOnceSaved, EditedInTheShop, RecordsEdits):
    form = OrderForm
    fixed_fields = ["number", "customer"]
    fields = [
        "number",
        "customer",
        "status",
        ("total", "currency"),
        ("discount", "tax"),
        "shipping_fee",
        "payment_unknown",
        "placed_at",
        "shipped_at",
        "delivered_at",
        ("replaces", "pay_url"),
        "address",
        "note",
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

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Order], search_term: str
    ) -> tuple[QuerySet[Order], bool]:
        numbered = queryset.filter(number_key=number_key(search_term))
        if search_term and numbered.exists():
            return numbered, False
        return super().get_search_results(request, queryset, search_term)

    def save_related(
        self, request: HttpRequest, form: forms.ModelForm, formsets: list[forms.BaseInlineFormSet], change: bool
    ) -> None:
        total = form.instance.total
        super().save_related(request, form, formsets, change)
        now = {"total": format_money(form.instance.total, form.instance.currency)}
        if form.instance.total != total:
            messages.warning(request, _("The total is now %(total)s. The ledger is as it was.") % now)
        if any(isinstance(each, LineFormSet) and each.has_left_the_total for each in formsets):
            message = _("The items did not add up to the total before, so check that %(total)s is still right.")
            messages.warning(request, message % now)
        if form.instance.status == Order.Status.CANCELLED and Ledger(form.instance).net:
            messages.warning(request, _("This order is cancelled but not refunded. Add the refund to its ledger."))


class TrackingEventForm(ShopForm):
    RULES = ShopForm.RULES | {"description": Text}


class TrackingEventInline(RemovableIfEditable, Inline):
    model = TrackingEvent
    form = TrackingEventForm


class ShipmentPageForm(UnchangedSinceOpened, ShipmentForm):
    def clean_order(self) -> Order:
        order: Order = self.cleaned_data["order"]
        if order.shop_id:
            raise forms.ValidationError(_("This order is the connected shop's. Add its parcel there."))
        return order


@admin.register(Shipment)
class ShipmentAdmin(EditedInTheShop, RecordsEditsOfOrder):
    form = ShipmentPageForm
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["tracking_number", "carried_by", "order", "get_status_display"]
    list_select_related = ["order"]
    search_fields = ["tracking_number", "order__number"]
    autocomplete_fields = ["order"]
    inlines = [TrackingEventInline]

    @admin.display(description=_("carrier"), ordering="carrier")
    def carried_by(self, parcel: Shipment) -> str:
        return parcel.carrier_name
