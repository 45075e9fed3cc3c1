import json
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.money import MoneyField


class SearchableJSON(json.JSONEncoder):
    """SQLite keeps JSON as it is written, and a search for 白色 would not find its escapes."""

    def __init__(self, **options: Any) -> None:
        options["ensure_ascii"] = False
        super().__init__(**options)


class Product(models.Model):
    id = models.CharField(_("ID"), primary_key=True, max_length=200)
    name = models.TextField(_("name"))
    description = models.TextField(_("description"), blank=True)
    url = models.URLField(_("link"), max_length=2000, blank=True)
    image_url = models.URLField(_("picture"), max_length=2000, blank=True)
    tags = models.JSONField(_("tags"), null=True, blank=True)
    # It is never offered, but still names the lines that hold it.
    hidden = models.BooleanField(_("hidden"), default=False, db_default=False)
    import_digest = models.CharField(max_length=16, editable=False, default="")
    read_at = models.DateTimeField(null=True, editable=False)  # Set for a product that a connector has read.

    class Meta:
        verbose_name = _("product")
        verbose_name_plural = _("products")

    def __str__(self) -> str:
        return self.name


class Variant(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    sku = models.CharField(_("SKU"), max_length=200, unique=True)
    options = models.JSONField(_("options"), default=dict, blank=True, encoder=SearchableJSON)
    price = MoneyField(_("price"))
    regular_price = MoneyField(_("price without a sale"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    available = models.BooleanField(_("available"), default=True)
    # It is available, but ships only once new stock has come.
    backordered = models.BooleanField(_("on backorder"), default=False, db_default=False)
    weight_grams = models.PositiveIntegerField(_("weight (g)"), null=True, blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("variant")
        verbose_name_plural = _("variants")

    def __str__(self) -> str:
        return self.sku


class ShippingRate(models.Model):
    """One weight band of one zone."""

    id = models.CharField(_("ID"), primary_key=True, max_length=200)
    zone = models.CharField(_("zone"), max_length=200)
    countries = models.JSONField(_("countries"), default=list, blank=True)
    regions = models.JSONField(_("provinces or states"), default=list, blank=True)
    except_countries = models.JSONField(_("except these countries"), null=True, blank=True)
    method = models.CharField(_("shipping method"), max_length=200, blank=True, default="", db_default="")
    max_weight_grams = models.PositiveIntegerField(_("up to weight (g)"), null=True, blank=True)
    fee = MoneyField(_("fee"))
    before_tax = models.BooleanField(_("tax may be added"), default=False, db_default=False)
    currency = models.CharField(_("currency"), max_length=3)
    free_from = MoneyField(_("free from"), null=True, blank=True)
    import_digest = models.CharField(max_length=16, editable=False, default="")
    from_shop = models.BooleanField(_("read from the shop"), editable=False, default=False, db_default=False)

    class Meta:
        ordering = ["zone", models.F("max_weight_grams").asc(nulls_last=True)]
        verbose_name = _("shipping rate")
        verbose_name_plural = _("shipping rates")

    def __str__(self) -> str:
        return self.id
