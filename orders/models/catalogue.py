import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from orders.common.bulk import insert
from orders.common.full_text import TermsField, as_column
from orders.common.words import endings_of, terms_in
from orders.money import MoneyField


class SearchableJSON(json.JSONEncoder):
    """SQLite keeps JSON as it is written, and 白色 would be stored as escapes."""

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

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        index_products([self.pk])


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
        indexes = [models.Index(fields=["-available", "price", "id", "currency"], name="variants_to_browse")]

    def __str__(self) -> str:
        return self.sku

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        index_products([self.product_id])

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **kwargs)
        index_products([self.product_id])
        return deleted


class ProductTerms(models.Model):
    """What a product is found by. Each column holds the one before it too. Prices and stock are not copied here."""

    # A migration that alters this table must make its triggers again, as SQLite drops them with the old table.
    product = models.OneToOneField(Product, models.CASCADE, related_name="+")
    name_length = models.PositiveIntegerField()  # Of two names that hold the words, the shorter is the nearer.
    name = TermsField()
    labels = TermsField()  # With the options, the tags and the endings of the name's words.
    everything = TermsField()  # With the description.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["name_length", "id"], name="shortest_names")]

    def __str__(self) -> str:
        return self.product_id


def option_values(options: dict[str, str]) -> str:
    return " ".join(map(str, options.values()))


def terms_rows(products: models.QuerySet, variants: models.QuerySet) -> list[dict[str, object]]:
    options = defaultdict(list)
    for pk, chosen in variants.values_list("product", "options"):
        options[pk].append(option_values(chosen))
    rows = []
    for pk, name, tags, description in products.values_list("pk", "name", "tags", "description"):
        in_name = terms_in(name)
        labels = [*in_name, *endings_of(in_name), *terms_in(" ".join([*options[pk], *(tags or [])]))]
        rows.append(
            {
                "product_id": pk,
                "name_length": len(name),
                "name": as_column(*in_name),
                "labels": as_column(*labels),
                "everything": as_column(*labels, *terms_in(description)),
            }
        )
    return rows


def index_products(ids: Collection[str]) -> None:
    """Whoever changes a name, a description, tags or options without `save` calls this in the same transaction."""
    products = Product.objects.filter(id__among=ids).order_by("pk")
    rows = terms_rows(products, Variant.objects.filter(product__id__among=ids))
    insert(ProductTerms, rows, key=["product_id"], update=["name_length", "name", "labels", "everything"])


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
