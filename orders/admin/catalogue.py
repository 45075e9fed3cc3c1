from django import forms
from django.contrib import admin
from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ONE_LINE, FixedOnceSaved, ListField, ShopForm
from orders.models import Product, ShippingRate, Variant


class VariantInline(admin.TabularInline):
    model = Variant
    form = ShopForm
    formfield_overrides = ONE_LINE
    extra = 0


class ProductForm(ShopForm):
    class Meta:
        widgets = {"name": forms.TextInput({"class": "vTextField"})}
        help_texts = {"image_url": _("It is shown only if its host is in SUPPORT_IMAGE_HOSTS.")}


@admin.register(Product)
class ProductAdmin(FixedOnceSaved, admin.ModelAdmin):
    form = ProductForm
    list_display = ["name", "id"]
    search_fields = ["name", "description", "=id", "=variants__sku"]
    ordering = ["name"]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    inlines = [VariantInline]


class RateForm(ShopForm):
    countries = ListField(
        label=_("Countries"), required=False, help_text=_("With commas between. None means anywhere.")
    )
    regions = ListField(
        label=_("Provinces or states"),
        required=False,
        help_text=_("With commas between. None means the whole country."),
    )


@admin.register(ShippingRate)
class ShippingRateAdmin(FixedOnceSaved, admin.ModelAdmin):
    form = RateForm
    list_display = ["zone", "max_weight_grams", "fee", "currency", "free_from"]
