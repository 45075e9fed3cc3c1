"""The owner's rule on how long after ordering a customer can still change an order that has not left."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import Order


def why_past_the_cut_off(order: Order) -> str | None:
    hours = settings.SUPPORT_CHANGE_HOURS
    if hours is None:
        return None
    if not order.placed_at:
        message = _("There is no record of when order %(number)s was placed, so a change needs a person.")
        return message % {"number": order.number}
    if timezone.now() <= order.placed_at + timedelta(hours=hours):
        return None
    message = _(
        "An order can be changed or cancelled here for %(hours)g h after it is placed, and that time has passed. "
        "A person may still be able to help."
    )
    return message % {"hours": hours}
