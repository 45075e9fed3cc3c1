"""Stores what a connector has read. The shop is the truth, and one bad record never stops the rest."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from django.db import DataError, IntegrityError, transaction
from pydantic import ValidationError

from orders.common.bulk import batched
from orders.common.text import storable
from orders.models import UnreadableRecord
from orders.shops.base import Batch, ShopOrder, Unreadable
from orders.store.from_shop.buyers import Clash, store_customers
from orders.store.from_shop.orders import IncomingOrder, remove_orders, store_orders
from orders.store.from_shop.products import store_products, withdraw_products
from orders.store.records import CustomerRecord, OrderRecord, ProductRecord
from orders.store.shop_format import CustomerJson, ProductJson
from orders.validation import explain

# Few enough that a customer who is confirming a change hardly waits for the locks.
RECORDS_AT_ONCE = 100
Item = TypeVar("Item")


def store(batch: Batch, *, read_at: datetime) -> None:
    """`read_at` is when the reading began. An older reading never overwrites a newer one."""
    store_each("product", store_shop_products, {str(each.get("id")): each for each in batch.products}, read_at)
    store_each("customer", store_shop_customers, {str(each.get("id")): each for each in batch.customers}, read_at)
    store_each("order", store_shop_orders, {each.id: each for each in batch.orders}, read_at)
    for kind, remove in (("product", withdraw_products), ("order", remove_orders)):
        store_each(kind, remove, {each.id: each.id for each in batch.gone if each.kind == kind}, read_at)
    for reference in batch.gone:
        if reference.kind == "customer":  # Their orders and conversations stay until staff erase them.
            strike_off("customer", [reference.id], read_at)
    for reference, reason in batch.unreadable.items():
        list_for_staff(reference.kind, reference.id, reason, read_at)


def store_shop_products(products: list[ProductJson], read_at: datetime) -> None:
    store_products([ProductRecord.model_validate(product) for product in products], read_at)


def store_shop_customers(customers: list[CustomerJson], read_at: datetime) -> None:
    store_customers([CustomerRecord.model_validate(customer) for customer in customers], read_at)


def store_shop_orders(orders: list[ShopOrder], read_at: datetime) -> None:
    store_orders([validated_order(order) for order in orders], read_at)


def validated_order(order: ShopOrder) -> IncomingOrder:
    buyer = CustomerRecord.model_validate(order.buyer)
    record = OrderRecord.model_validate({"lines": [], **order.record, "customer": buyer.id})
    return IncomingOrder(order.id, record, buyer, withholds_lines="lines" not in order.record)


def store_each(
    kind: str, write: Callable[[list[Item], datetime], None], records: dict[str, Item], read_at: datetime
) -> None:
    for some in map(dict, batched(records.items(), RECORDS_AT_ONCE)):
        try:
            with transaction.atomic():
                write(list(some.values()), read_at)
                strike_off(kind, list(some), read_at)
        except (Unreadable, ValidationError, IntegrityError, DataError) as error:
            if len(some) == 1:
                reason = explain(error, quote=False) if isinstance(error, ValidationError) else str(error)
                list_for_staff(kind, next(iter(some)), reason, read_at)
                if isinstance(error, Clash):  # This is what keeps the buyer from signing in as them.
                    list_for_staff("customer", error.customer_id, reason, read_at)
                continue
            for shop_id, record in some.items():
                store_each(kind, write, {shop_id: record}, read_at)


def list_for_staff(kind: str, shop_id: str, reason: str, read_at: datetime) -> None:
    details = {"reason": storable(reason)[:1000], "tried_at": read_at}
    UnreadableRecord.objects.update_or_create(kind=kind, shop_id=storable(shop_id)[:200], defaults=details)


def strike_off(kind: str, shop_ids: list[str], read_at: datetime) -> None:
    listed = UnreadableRecord.objects.filter(kind=kind, shop_id__among=[storable(each) for each in shop_ids])
    listed.filter(tried_at__lte=read_at).delete()
