"""The owner's rules on which goods can come back, and on which requests need no review."""

from django.conf import settings
from django.utils.translation import gettext as _

from orders.allowances import allowance
from orders.changes.ledger import Ledger
from orders.changes.minimum_spends import minimums_missed
from orders.changes.replacements import concerns_about
from orders.changes.return_window import is_known_to_be_open
from orders.changes.units import free_units, units_in, was_turned_down
from orders.common.errors import Refused
from orders.models import Order, Return
from orders.pricing import ZERO, paid_totals, portion
from orders.terms import Terms, Unit


def tag_key(tag: str) -> str:
    """A shop shows the tag "Final Sale" as `final-sale` in its addresses, and an owner may give either."""
    return "-".join(tag.casefold().split())


def final_sale_skus(order: Order) -> set[str]:
    marks = {tag_key(tag) for tag in settings.SUPPORT_FINAL_SALE_TAGS}
    return {sku for sku, tags in order.tags_by_sku.items() if marks & {tag_key(tag) for tag in tags or []}}


def final_sale_in_words(name: str) -> str:
    return _("%(name)s is a final sale, so it cannot be returned or exchanged unless it is faulty.") % {"name": name}


def wholly_final_sale(order: Order) -> str | None:
    """Why none of the units that are left can be sent back."""
    left = [line for _reference, line, count in free_units(order) if count]
    if left and {line.sku for line in left} <= final_sale_skus(order):
        return final_sale_in_words(left[0].name)
    return None


def require_no_final_sale(order: Order, units: list[Unit]) -> None:
    final = final_sale_skus(order)
    for unit in units:
        if unit.old.sku in final:
            raise Refused(final_sale_in_words(unit.old.name), rule="SUPPORT_FINAL_SALE_TAGS")


def needs_no_review(order: Order, terms: Terms) -> bool:
    """Whether a request that the rules allow is also within the owner's limit, and leaves nothing to judge."""
    limit = allowance(settings.SUPPORT_APPROVE_RETURNS_UP_TO, order.currency)
    if not limit or terms.by_staff or terms.concerns or not is_known_to_be_open(order):
        return False
    if concerns_about(order) or was_turned_down(order, terms.units):
        return False
    ledger, totals = Ledger(order), paid_totals(order)
    if None in totals or ledger.is_payment_unknown() or ledger.unexplained_refund() or order.has_refunds_stopped():
        return False
    if terms.change == "request_return" and minimums_missed(order, terms.units):
        return False
    # Counted over the order, or returning its items one by one would get round the limit.
    earlier = units_in(order, [entry for entry in order.returns.all() if entry.kind != Return.Kind.PROBLEM])
    worth = sum((unit.old.charged or ZERO for unit in terms.units), ZERO)
    for line, total, count in zip(order.lines.all(), totals, earlier, strict=True):
        worth += portion(total or ZERO, count, line.quantity, order.currency)
    return worth <= limit
