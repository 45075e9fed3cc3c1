from datetime import datetime

from django.utils.translation import gettext as _

from orders.common.bulk import insert
from orders.common.errors import Unreadable
from orders.models import Product, Variant
from orders.store.exporting import Data, plain, product_data
from orders.store.importer import PRODUCT_FIELDS, as_data
from orders.store.records import ProductRecord
from orders.store.writer import only

VARIANT_FIELDS = ("product_id", "options", "price", "currency", "available", "weight_grams")


def store_products(raw_records: list[Data], read_at: datetime) -> None:
    records = [as_data(ProductRecord, raw) for raw in raw_records]
    locked = Product.objects.filter(pk__in=[r["id"] for r in records]).order_by("pk").select_for_update(no_key=True)
    stored = {product.pk: product for product in locked.prefetch_related("variants")}
    products, variants = [], {}
    for record in records:
        product = stored.get(record["id"])
        if product and product.read_at and product.read_at > read_at:
            continue
        ours = product_data(product) if product else {"variants": []}
        products.append(only(ours | record, ["id", *PRODUCT_FIELDS]) | {"read_at": plain(read_at)})
        known = {variant["sku"]: variant for variant in ours["variants"]}
        for variant in record["variants"]:
            if (sku := variant["sku"]) in variants:
                raise sku_is_taken(sku)
            variants[sku] = known.get(sku, {}) | variant | {"product_id": record["id"]}
    ids = [product["id"] for product in products]
    elsewhere = Variant.objects.filter(sku__in=variants).exclude(product__in=ids)
    if taken := elsewhere.filter(available=True, product__read_at__isnull=False).first():
        raise sku_is_taken(taken.sku)
    # A file may have had these SKUs under products with other IDs, which they now leave.
    left = list(elsewhere.values_list("product", flat=True))
    insert(Product, products, key=["id"], update=[*PRODUCT_FIELDS, "read_at"])
    Variant.objects.filter(product__in=ids).exclude(sku__in=variants).update(available=False)
    insert(Variant, list(variants.values()), key=["sku"], update=VARIANT_FIELDS)
    Product.objects.filter(pk__in=left, variants=None).delete()


def sku_is_taken(sku: str) -> Unreadable:
    return Unreadable(_("The SKU %(sku)s is used twice. Give each variant its own in the shop.") % {"sku": sku})


def withdraw_products(ids: list[str], read_at: datetime) -> None:
    """They stay on record for old orders, but cannot be chosen."""
    Product.objects.filter(pk__in=ids, read_at__lte=read_at).update(read_at=read_at)
    Variant.objects.filter(product__in=ids, product__read_at=read_at).update(available=False)
