from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ONE_LINE, FixedOnceSaved, ListField, OptionsField, RemovableIfEditable, ShopForm
from orders.admin.inlines import PagedInline
from orders.admin.readable import ReadableAdmin
from orders.admin.stale import RefusesStale
from orders.models import Product, ShippingRate, Variant
from orders.money import format_money
from orders.store.exporting import product_data
from orders.store.shop_format import ProductJson


class VariantForm(ShopForm):
    options = OptionsField(label=_("Options"), required=False)


class VariantInline(RemovableIfEditable, PagedInline):
    model = Variant
    form = VariantForm
    formfield_overrides = ONE_LINE


class ProductForm(RefusesStale, ShopForm):
    tags = ListField(label=_("Tags"), required=False, help_text=_("With commas between."))

    class Meta:
        widgets = {"name": forms.TextInput({"class": "vTextField"})}
        help_texts = {"image_url": _("It is shown only if its host is in SUPPORT_IMAGE_HOSTS.")}

    def clean_tags(self) -> list[str] | None:
        return self.cleaned_data["tags"] or None

    def read(self) -> ProductJson:
        return product_data(self.stored().get())


@admin.register(Product)
class ProductAdmin(FixedOnceSaved, ReadableAdmin):
    form = ProductForm
    list_display = ["name", "id"]
    search_fields = ["name", "description", "=id", "=variants__sku"]
    ordering = ["name"]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    inlines = [VariantInline]


class RateForm(RefusesStale, ShopForm):
    countries = ListField(
        label=_("Countries"), required=False, help_text=_("With commas between. None means anywhere.")
    )
    regions = ListField(
        label=_("Provinces or states"),
        required=False,
        help_text=_("With commas between. None means the whole country."),
    )


@admin.register(ShippingRate)
class ShippingRateAdmin(FixedOnceSaved, ReadableAdmin):
    form = RateForm
    list_display = ["zone", "method", "max_weight_grams", "charge", "threshold", "from_shop"]
    exclude = ["except_countries"]

    def has_change_permission(self, request: HttpRequest, obj: ShippingRate | None = None) -> bool:
        """The next reading would undo an edit to one of the shop's."""
        return not (obj and obj.from_shop) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return super().has_change_permission(request)

    @admin.display(description=_("fee"), ordering="fee")
    def charge(self, rate: ShippingRate) -> str:
        return format_money(rate.fee, rate.currency)

    @admin.display(description=_("free from"), ordering="free_from")
    def threshold(self, rate: ShippingRate) -> str | None:
        return None if rate.free_from is None else format_money(rate.free_from, rate.currency)
