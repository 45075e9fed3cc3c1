"""The customer says which parcel their goods are coming back in."""

from typing import Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field, StringConstraints

from orders.changes.base import Actor, OrderChange
from orders.models import Order, Return, ShopWrite
from orders.terms import Plan, Terms
from orders.validation import NO_NUL

TrackingNumber = Annotated[str, StringConstraints(strip_whitespace=True, min_length=4, max_length=100, pattern=NO_NUL)]


def awaited(order: Order) -> list[Return]:
    return [entry for entry in order.returns.all() if entry.status == Return.Status.APPROVED]


class AddReturnTracking(OrderChange):
    """Propose recording the tracking number of the parcel in which the customer has sent back an approved return or
    exchange."""

    name = ShopWrite.RETURN_TRACKING
    label = _("Add return tracking")
    done = _("The tracking number is added to your return for order %(number)s. We will tell you when it arrives.")
    labels = {"tracking_number": _("Tracking number")}
    statuses = tuple(Order.Status.values)
    rests_on = ("returns",)

    tracking_number: TrackingNumber = Field(description="Exactly as the customer gave it.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        if awaited(order):
            return None
        return gettext("Order %(number)s has no approved return that is still to arrive.") % {"number": order.number}

    @classmethod
    def describe(cls, terms: Terms) -> list[tuple[str, str]]:
        return [(cls.label_for(name), str(value)) for name, value in terms.details.items()]

    def plan(self, order: Order) -> Plan:
        return {"details": {"tracking_number": self.tracking_number}}

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        """One parcel may hold several returns. If each has a number already, this corrects the latest."""
        entries = awaited(order)
        for entry in [each for each in entries if not each.tracking_number] or entries[-1:]:
            entry.tracking_number = self.tracking_number
            entry.save(update_fields=["tracking_number"])
