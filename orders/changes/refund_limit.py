"""The one rule for how much a member of staff may refund. Callers hold the customer's lock."""

from decimal import Decimal

from django.db.models import F
from django.utils.translation import gettext as _

from orders.allowances import allowance
from orders.changes.base import STAFF, Actor
from orders.changes.ledger import Ledger
from orders.common.errors import Refused
from orders.models import Order, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Goods, Terms


def goods_kept(terms: Terms) -> list[Goods]:
    """Those of an exchange that sends new ones although these have not come back."""
    is_without_them = terms.change == "accept_exchange" and terms.replacement and not terms.received
    return [unit.old for unit in terms.units] if is_without_them else []


def given_back(terms: Terms) -> Decimal:
    """A request refunds nothing until it is accepted, and neither does moving a payment to another method."""
    if terms.only_asks:
        return ZERO
    if terms.report and terms.replacement:  # Goods for nothing count like money.
        return terms.gift or ZERO
    kept = sum((goods.charged or ZERO for goods in goods_kept(terms)), ZERO)
    return max(kept, terms.sum_of("refund") - terms.sum_of("payment"))


def refunded_by_staff(order: Order) -> Decimal:
    """A refund counts from when it is promised, which can be before the history has it."""
    refused = ShopWrite.Status.REFUSED
    theirs = order.shop_writes.filter(actor__startswith=STAFF, follows=None)
    standing = theirs.exclude(status=refused).exclude(follow_ups__status=refused)
    return sum((given_back(Terms.model_validate(write.terms)) for write in standing), Ledger(order).refunded_in_admin())


def is_with_supervisors(order: Order) -> bool:
    """Whether a refund awaits approval or was declined. Any other refund on the order could be that one again."""
    refunds = order.shop_writes.filter(change=ShopWrite.REFUND)
    # A member of staff's own refund that lapsed, or that they withdrew, was declined by nobody else.
    declined = refunds.filter(status=ShopWrite.Status.REFUSED).exclude(follows=None, decided_by=F("actor"))
    return (declined | refunds.filter(status=ShopWrite.Status.TO_APPROVE)).exists()


def require_no_refund_to_come(order: Order) -> None:
    """The ledger sets a change's refund aside only once the change is made, so until then its net is too high."""
    waiting = order.shop_writes.filter(status=ShopWrite.Status.BY_HAND).exclude(change=ShopWrite.REFUND)
    if any(given_back(Terms.model_validate(write.terms)) for write in waiting):
        raise Refused(_("A change that refunds a part of this order is waiting for staff. Deal with that first."))


def require_within_limit(actor: Actor, terms: Terms) -> None:
    """Counted over the order, or several small refunds would get round it."""
    if actor.refund_limit is None:
        return
    replaces_unpriced = terms.replacement and terms.report and terms.report.is_unpriced and not terms.only_asks
    if replaces_unpriced or any(not goods.charged for goods in goods_kept(terms)):
        raise Refused(_("An item's price is not on record, so it may be over your limit. Ask a supervisor."))
    amount = given_back(terms)
    if not (terms.order_number and amount):
        return
    order = Order.objects.get(number=terms.order_number)
    total = refunded_by_staff(order) + amount
    if not actor.may_refund(total, order.currency):
        message = _(
            "Staff's refunds and replacements on this order would come to %(total)s, and your limit is %(limit)s. "
            "Ask a supervisor."
        )
        limit = format_money(allowance(actor.refund_limit, order.currency), order.currency)
        raise Refused(message % {"total": format_money(total, order.currency), "limit": limit})
    if is_with_supervisors(order):
        raise Refused(_("A refund on this order awaits approval or was declined. Ask a supervisor."))
