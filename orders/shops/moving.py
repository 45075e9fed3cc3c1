"""A new address may be the same shop, moved, or another one, whose IDs would name the wrong orders and buyers.

The connection's `address` is where the stored orders came from. Until a sync has recognised the shop at a new one,
nothing else is read from it or written to it.
"""

from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.settings import SECTIONS
from orders.models import Order, ShopConnection
from orders.shops.base import Connector, ShopRefused, ShopUnavailable, Unreadable

# From each end. A shop may hide its old orders, and one that was moved from a backup may lack the newest.
ORDERS_COMPARED = 5


def address_of(shop: Connector) -> str:
    """A plug-in's connector has no section, and keeps its settings to itself."""
    own = SECTIONS[shop.name].settings if shop.name in SECTIONS else ()
    return " ".join(sorted({getattr(settings, name) for setting in own for name in setting.sent_to}))


def is_at_a_new_address(shop: Connector) -> bool:
    return ShopConnection.objects.filter(name=shop.name).exclude(address__in=["", address_of(shop)]).exists()


def require_known_address(shop: Connector) -> None:
    if is_at_a_new_address(shop):
        raise ShopUnavailable(_("The shop at the new address has not been recognised as yours."))


def follow_a_move(shop: Connector, ours: QuerySet[ShopConnection]) -> None:
    """The same shop is read from the start. Another raises `ShopRefused`."""
    address = address_of(shop)
    if not is_at_a_new_address(shop):
        return
    if not has_our_orders(shop):
        message = _(
            "This looks like a different shop, as it does not have the orders that came from %(address)s. Nothing is "
            "read from it or changed in it. Go back to that address, or give this shop an installation of its own."
        )
        raise ShopRefused(message % {"address": ours.values_list("address", flat=True).first()})
    ours.update(address=address, cursor={}, synced_at=None, paused_until=None)


def has_our_orders(shop: Connector) -> bool:
    """Any shop may have an order with the same ID, but not one that was also placed in the same second."""
    stored = Order.objects.exclude(shop_id=None).values_list("shop_id", "placed_at")
    sample = dict([*stored.order_by("-placed_at")[:ORDERS_COMPARED], *stored.order_by("placed_at")[:ORDERS_COMPARED]])
    release_connection()
    for shop_id, placed_at in sample.items():
        with suppress(Unreadable):
            theirs = shop.read_order(shop_id or "")
            their_time = theirs.record.get("placed_at") if theirs else None
            if their_time and datetime.fromisoformat(their_time) == placed_at:
                return True
    return not sample
