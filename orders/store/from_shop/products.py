from datetime import datetime

from django.utils.translation import gettext as _

from orders.common.errors import Unreadable
from orders.models import Product, Variant
from orders.store import stored, writer
from orders.store.merge.shop_wins import merged_product
from orders.store.records import ProductRecord
from orders.store.writer import Entry, Source


def store_products(records: list[ProductRecord], read_at: datetime) -> None:
    locked = Product.objects.filter(pk__in=[r.id for r in records]).order_by("pk").select_for_update(no_key=True)
    rows = {product.pk: product for product in locked.prefetch_related("variants")}
    merged: list[ProductRecord] = []
    skus: set[str] = set()
    for record in records:
        product = rows.get(record.id)
        if product and product.read_at and product.read_at > read_at:
            continue
        for variant in record.variants:
            if variant.sku in skus:
                raise sku_is_taken(variant.sku)
            skus.add(variant.sku)
        merged.append(merged_product(stored.product_record(product) if product else None, record))
    elsewhere = Variant.objects.filter(sku__in=skus).exclude(product__in=[record.id for record in merged])
    taken = elsewhere.filter(available=True, product__read_at__isnull=False).first()
    if taken:
        raise sku_is_taken(taken.sku)
    # A file may have had these SKUs under products with other IDs, which they now leave.
    left = list(elsewhere.values_list("product", flat=True))
    writer.write_products([Entry(record, Source(read_at=read_at)) for record in merged])
    Product.objects.filter(pk__in=left, variants=None).delete()


def sku_is_taken(sku: str) -> Unreadable:
    return Unreadable(_("The SKU %(sku)s is used twice. Give each variant its own in the shop.") % {"sku": sku})


def withdraw_products(ids: list[str], read_at: datetime) -> None:
    """They stay on record for old orders, but cannot be found or chosen."""
    Product.objects.filter(pk__in=ids, read_at__lte=read_at).update(read_at=read_at, hidden=True)
    Variant.objects.filter(product__in=ids, product__read_at=read_at).update(available=False)
