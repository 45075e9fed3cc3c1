"""Learns from the shop what has become of a refund. Nothing here sends one."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.models import ShopWrite
from orders.shops.base import Connector, RefundInDoubt, RefundPending, ShopOrder, ShopRefused
from orders.writes.finishing import finish
from orders.writes.notes import as_given_to_connector
from orders.writes.states import MOVES, Ending, Status, locked, move

# A gateway takes a few working days at most. After this, staff are asked to look.
LONGEST_PENDING = timedelta(days=10)


def follow_refund(shop: Connector, refund: ShopWrite, theirs: ShopOrder) -> bool:
    """Record what the shop shows of it, and say whether it shows anything. May raise `ShopUnavailable`."""
    release_connection()
    try:
        if not shop.has_landed(theirs, as_given_to_connector(refund, theirs)):
            return False
        status, reason = Status.DONE, ""
    except RefundPending:
        status, reason = Status.PENDING, ""
        if refund.first_tried_at and timezone.now() - refund.first_tried_at > LONGEST_PENDING:
            status, reason = (
                Status.IN_DOUBT,
                _("The payment gateway has had this refund for days, and has not paid it."),
            )
    except RefundInDoubt as doubt:
        status, reason = Status.IN_DOUBT, str(doubt)
    except ShopRefused as refusal:
        status, reason = Status.BY_HAND, str(refusal)
    with locked(refund) as current:
        if status not in MOVES[current.status] or current.tries != refund.tries:
            return True
        # After a restore from a backup, the shop shows a try of which there is no record here.
        current.first_tried_at = current.first_tried_at or timezone.now()
        if status == Status.DONE:
            finish(current, Ending.SENT)
        else:
            move(current, status, reason)
    return True
