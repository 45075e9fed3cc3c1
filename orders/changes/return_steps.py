"""Between a request and its settling: approval, which sets a deadline, and lapsing. Neither moves money."""

from datetime import date, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.changes.after_delivery import goods_in
from orders.common.errors import Refused
from orders.models import Return
from orders.terms import Terms, Unit

# Who acts when it is the owner's rules that decide.
RULES = "rules"


def last_day_to_send() -> date:
    return timezone.localdate() + timedelta(settings.SUPPORT_SEND_BACK_DAYS)


def is_overdue() -> Q:
    """A parcel that was posted on the last day has had its time to arrive."""
    return Q(status=Return.Status.APPROVED, send_by__lt=timezone.localdate() - timedelta(settings.SUPPORT_TRANSIT_DAYS))


def awaits_staff() -> Q:
    """One that is overdue does not lapse if it has a tracking number, or if its customer could not be reminded."""
    return Q(status=Return.Status.REQUESTED) | (is_overdue() & (~Q(tracking_number="") | Q(reminded_at=None)))


def terms_of_approving(request: Return, units: list[Unit], note: str = "") -> Terms:
    if request.status != Return.Status.REQUESTED:
        raise Refused(_("This request has already been decided."))
    if request.kind == Return.Kind.PROBLEM:
        raise Refused(_("Nothing is sent back for a problem report. Accept it or reject it."))
    order = request.order
    return Terms(
        change=f"approve_{request.kind}",
        order_number=order.number,
        currency=order.currency,
        units=units,
        reason=note,
        send_by=last_day_to_send(),
    )


def terms_of_lapsing(request: Return) -> Terms:
    change, number = f"lapse_{request.kind}", request.order.number
    return Terms(change=change, order_number=number, declined=goods_in(request), was_approved=True)
