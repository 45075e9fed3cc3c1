from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from orders.admin.common import ShopForm
from orders.admin.readable import ReadableAdmin
from orders.admin.stale import RefusesStale
from orders.common.text import fold
from orders.discounts import rules_of, why_not_valid
from orders.models import DiscountCode
from orders.store.records import CodeRecord
from orders.validation import explain


class CodeForm(RefusesStale, ShopForm):
    conditions = forms.MultipleChoiceField(
        label=_("Conditions"),
        choices=DiscountCode.Condition,
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("With any of these, staff decide whether the code is applied to an order."),
    )

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if self.errors:
            return data
        try:
            CodeRecord.model_validate({name: data[name] for name in CodeRecord.model_fields if data[name] != ""})
        except ValidationError as error:
            raise forms.ValidationError(explain(error, quote=False)) from None
        if DiscountCode.objects.filter(key=fold(data["code"])).exclude(pk=self.instance.pk).exists():
            self.add_error("code", _("There is such a code already."))
        return data


@admin.register(DiscountCode)
class DiscountCodeAdmin(ReadableAdmin):
    form = CodeForm
    list_display = ["code", "rules", "uses_left", "source"]
    search_fields = ["code"]
    ordering = ["key"]

    def has_change_permission(self, request: HttpRequest, obj: DiscountCode | None = None) -> bool:
        """The next reading would undo an edit to one of the shop's."""
        return not (obj and obj.from_shop) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return super().has_change_permission(request)

    @admin.display(description=_("Rules"))
    def rules(self, code: DiscountCode) -> str:
        return why_not_valid(code, timezone.now()) or " ".join(rules_of(code))

    @admin.display(description=_("Source"), ordering="from_shop")
    def source(self, code: DiscountCode) -> str:
        return gettext("Read from the shop") if code.from_shop else gettext("Entered or imported")
