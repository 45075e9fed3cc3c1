"""A change that could have been made at once, but for a concern that staff have now looked at."""

from django.utils.translation import gettext as _

from orders.changes import CHANGES
from orders.changes.base import Actor, require_no_write_under_way
from orders.changes.refund_limit import require_within_limit
from orders.common.errors import Refused
from orders.models import ShopWrite
from orders.selectors import get_order
from orders.shops import current_shop
from orders.terms import Terms
from orders.writes.finishing import finish
from orders.writes.sending import broken_terms
from orders.writes.states import Ending, Status, locked, move


def can_be_allowed(write: ShopWrite) -> bool:
    terms, shop = Terms.model_validate(write.terms), current_shop()
    if write.status != Status.BY_HAND or write.first_tried_at or not (terms.by_staff and terms.concerns):
        return False
    return shop.keeps_here(write.order, terms) or shop.can_be_sent(write.order, terms)


def allow(write: ShopWrite, actor: Actor) -> None:
    """On the terms that the customer confirmed."""
    with locked(write) as current:
        if not can_be_allowed(current):
            raise Refused(_("This request has already been decided."))
        terms = Terms.model_validate(current.terms)
        order = get_order(customer=current.customer, number=terms.order_number, lock=True)
        require_no_write_under_way(order)
        require_within_limit(actor, terms)
        current.decided_by = actor.name
        if not current_shop().keeps_here(order, terms):
            # The worker checks the terms once it has looked for the mark: after a restore, the change may be made.
            move(current, Status.APPLYING)
            return
        if broken_terms(current, order):
            raise Refused(_("The order has changed since this was asked for. Decline it, and say why."))
        # The changes that have concerns write from their terms alone, and need none of their arguments.
        current.order = CHANGES[terms.change].model_construct().carry_out(current.customer, terms, actor)
        current.terms = terms.model_dump(mode="json")  # Its movements have their IDs now.
        finish(current, Ending.MADE_HERE)
