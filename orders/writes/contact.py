"""Gets a new name or phone into the shop's own record of the customer: read, judge, claim, send, and read again.

Sending the same details twice does no harm, so a try that got no answer is simply made again.
"""

import re

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes.contact import new_details
from orders.common.database import release_connection
from orders.models import ShopWrite
from orders.shops.base import Connector, Reference, ShopRefused, ShopUnavailable, Unreadable
from orders.shops.reading import calling, read_record, store_reading
from orders.terms import Terms
from orders.writes.finishing import finish
from orders.writes.states import Ending, Status, locked, move, refuse


def send_contact_details(shop: Connector, write: ShopWrite) -> None:
    details = new_details(Terms.model_validate(write.terms))
    if conclude_if_shown(shop, write, details) or not claim(write, details):
        return
    release_connection()
    try:
        shop.change_customer(write.customer_id, details)
    except ShopRefused as refusal:
        with locked(write) as current:
            if current.status == Status.APPLYING:
                move(current, Status.BY_HAND, _("The shop refused it: %(reason)s") % {"reason": refusal})
        return
    if not conclude_if_shown(shop, write, details):
        raise ShopUnavailable(_("The customer's record does not show it yet."))


def conclude_if_shown(shop: Connector, write: ShopWrite, details: dict[str, str]) -> bool:
    """Our copy follows from the reading, so an older one that is stored later cannot undo the change."""
    read_at = timezone.now()
    with calling(shop):
        batch = read_record(shop, Reference("customer", write.customer_id))
    if not batch.customers:
        raise Unreadable(_("The shop does not show this customer."))
    store_reading(batch, read_at=read_at)
    theirs = batch.customers[0]
    if "name" in details and theirs.get("name") != details["name"]:
        return False
    if "phone" in details and not is_same_phone(theirs.get("phone") or "", details["phone"]):
        return False
    with locked(write) as current:
        if current.status == Status.APPLYING:
            finish(current, Ending.SENT if current.first_tried_at else Ending.FOUND)
    return True


def is_same_phone(shown: str, wanted: str) -> bool:
    """A shop may drop the spaces, and put the country's code in place of a leading zero."""
    return re.sub(r"\D", "", shown).endswith(re.sub(r"\D", "", wanted).lstrip("0"))


def claim(write: ShopWrite, details: dict[str, str]) -> bool:
    """Record the try, unless someone has changed the same details in the shop since the customer saw them."""
    with locked(write) as current:
        if current.status != Status.APPLYING:
            return False
        shown = Terms.model_validate(current.terms).details
        is_outdated = any(getattr(current.customer, part) != shown[f"old_{part}"] for part in details)
        if is_outdated and not current.first_tried_at:
            with translation.override(current.language or translation.get_language()):
                refuse(current, Ending.LAPSED, _("Your details have changed since this was shown. Please ask again."))
            return False
        current.first_tried_at = current.first_tried_at or timezone.now()
        current.tries += 1
        current.save()
        write.refresh_from_db()
    return True
