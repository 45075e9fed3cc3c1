"""A shop's webhook is only a hint to read a record again. Nothing else in its body is believed."""

from typing import Literal, cast

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models import Delivery
from orders.outbox import Kind, NotDelivered, register
from orders.shops import connected_shop
from orders.shops.base import Connector, Reference, ShopUnavailable
from orders.shops.reading import calling, read_record, store_reading

BACKOFF_SECONDS = [5, 30, 120, 600, 3600, 6 * 3600, 24 * 3600]


def webhook_url(shop: Connector) -> str:
    return f"{settings.SUPPORT_PUBLIC_URL}/api/v1/shops/{shop.name}"


def read_soon(reference: Reference) -> None:
    """A read that has not begun will see this change too. One that has begun may not."""
    subject = f"{reference.kind} {reference.id}"
    if not SHOP_READ.pending(subject).filter(attempts=0).exists():
        SHOP_READ.add(subject=subject)


def read_again(delivery: Delivery) -> None:
    shop = connected_shop()
    if not shop:
        return
    kind, shop_id = delivery.subject.split(" ", 1)
    reference, read_at = Reference(cast(Literal["order", "product", "customer"], kind), shop_id), timezone.now()
    try:
        with calling(shop):
            batch = read_record(shop, reference)
    except ShopUnavailable as error:
        raise NotDelivered(str(error)) from error
    store_reading(batch, read_at=read_at)


SHOP_READ = register(Kind("shop_read", _("Reading from the shop"), read_again, BACKOFF_SECONDS))
