"""When a parcel that has not come counts as lost, from its tracking and the owner's waiting times."""

from datetime import datetime, timedelta
from typing import NamedTuple

from babel.dates import format_date
from django.conf import settings
from django.utils import timezone
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.models import Order, Shipment, Tracker

# The carrier knows where these are, however long they lie still.
ACCOUNTED_FOR = (Shipment.Status.AVAILABLE_FOR_PICKUP, Shipment.Status.RETURNING)


class Wait(NamedTuple):
    ends_at: datetime
    is_marked_delivered: bool

    @property
    def is_over(self) -> bool:
        return self.ends_at <= timezone.now()


def after_delivery(at: datetime) -> Wait:
    return Wait(at + timedelta(settings.SUPPORT_DELIVERED_WAIT_DAYS), is_marked_delivered=True)


def wait_for(parcel: Shipment) -> Wait | None:
    """`None` if tracking cannot say."""
    latest = max((event.at for event in parcel.events.all()), default=None)
    if not latest or parcel.status in ACCOUNTED_FOR:
        return None
    if parcel.status == Shipment.Status.DELIVERED:
        return after_delivery(latest)
    wait = Wait(latest + timedelta(settings.SUPPORT_LOST_AFTER_DAYS), is_marked_delivered=False)
    # It may have moved on while the carrier could not be asked.
    is_unheard = Tracker.objects.filter(tracking_number=parcel.tracking_number).exclude(problem="").exists()
    return None if wait.is_over and is_unheard else wait


def waits_for(order: Order) -> list[Wait | None]:
    """One for each parcel, or for the order if it has none on record."""
    parcels = list(order.shipments.prefetch_related("events"))
    if order.delivered_at:
        return [after_delivery(order.delivered_at)] * max(1, len(parcels))
    return [wait_for(parcel) for parcel in parcels] or [None]


def is_lost(order: Order) -> bool:
    """No record says which parcel held what, so it takes all of them. `Refused` while it is too early for each."""
    waits = waits_for(order)
    running = [wait for wait in waits if wait and not wait.is_over]
    if len(running) == len(waits):
        raise too_early(order, min(running))
    return all(wait and wait.is_over for wait in waits)


def may_have_come_in_part(order: Order) -> bool:
    waits = waits_for(order)
    return len(waits) > 1 and not all(wait and wait.is_over and not wait.is_marked_delivered for wait in waits)


def too_early(order: Order, wait: Wait) -> Refused:
    # The day after, as the wait ends at some hour of its last one.
    day = timezone.localdate(wait.ends_at) + timedelta(1)
    names = {"number": order.number, "day": format_date(day, locale=to_locale(get_language()))}
    if wait.is_marked_delivered:
        message = _(
            "Order %(number)s is marked as delivered, and such parcels often turn up. Please ask your neighbours. "
            "If it has not come by %(day)s, report it again for a replacement or a refund."
        )
        return Refused(message % names, rule="SUPPORT_DELIVERED_WAIT_DAYS")
    message = _(
        "The parcel of order %(number)s does not count as lost yet. "
        "If tracking shows nothing new by %(day)s, report it again for a replacement or a refund."
    )
    return Refused(message % names, rule="SUPPORT_LOST_AFTER_DAYS")
