"""Learns from the shop whether a replacement has been made. Nothing here sends one."""

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.models import Order, ShopWrite
from orders.shops.base import Batch, Connector, ShopOrder, Unreadable
from orders.shops.batches import store
from orders.writes.finishing import finish
from orders.writes.states import Ending, Status, locked


def follow_replacement(shop: Connector, write: ShopWrite, original: ShopOrder) -> bool:
    """Store its order, if the shop has it, and say whether it does. Raises `ShopUnavailable` or `Unreadable`."""
    read_at = timezone.now()
    release_connection()
    found = shop.replacements_of(original)
    store(Batch(orders=list(found.values())), read_at=read_at)
    theirs = found.get(str(write.pk))
    if not theirs:
        require_none_lost(write, found)
        return False
    made = Order.objects.filter(shop_id=theirs.id, customer=write.customer_id).first()
    if not made:
        message = _("The shop has made order %(number)s as the replacement, but it is not on this customer's account.")
        raise Unreadable(message % {"number": theirs.record["number"]})
    with locked(write) as current:
        if current.status == Status.APPLYING:
            current.terms["replacement"]["number"] = made.number
            finish(current, Ending.SENT if current.first_tried_at else Ending.FOUND)
    return True


def require_none_lost(write: ShopWrite, found: dict[str, ShopOrder]) -> None:
    """Only staff can say whether one that nothing here explains was for the same units. They do so by trying again."""
    known = {str(pk) for pk in ShopWrite.objects.filter(order=write.order_id).values_list("pk", flat=True)}
    lost = [order.record for key, order in found.items() if key not in known and order.record["status"] != "cancelled"]
    if lost and not write.decided_by:
        message = _(
            "The shop has order %(number)s as a replacement, and there is no record of it here. "
            "That happens after a backup is restored. Try again only if this one is owed as well."
        )
        raise Unreadable(message % {"number": ", ".join(record["number"] for record in lost)})
