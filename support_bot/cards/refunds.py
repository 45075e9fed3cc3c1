"""What a customer is told about a refund in a connected shop. Only one that is done is called refunded."""

from django.utils.translation import gettext as _

from orders.models import ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Terms

Status = ShopWrite.Status


def amount_of(refund: ShopWrite) -> str:
    return format_money(refund.amount or ZERO, refund.terms["currency"])


def refund_state(refund: ShopWrite) -> str:
    return {
        Status.APPLYING: _("Under way"),
        Status.TO_APPROVE: _("Being reviewed"),
        Status.BY_HAND: _("To be paid by hand"),
        Status.DONE: _("Refunded"),
        Status.REFUSED: _("Not made"),
    }[Status(refund.status)]


def refund_in_words(refund: ShopWrite) -> str:
    terms = Terms.model_validate(refund.terms)
    message = {
        Status.APPLYING: _("Your refund of %(amount)s for order %(number)s is under way."),
        Status.TO_APPROVE: _(
            "Your refund of %(amount)s for order %(number)s is being reviewed. We will tell you here."
        ),
        Status.BY_HAND: _("The shop will pay your refund of %(amount)s for order %(number)s by hand."),
        Status.DONE: _("The shop has refunded %(amount)s for order %(number)s."),
        Status.REFUSED: _("Sorry, the refund of %(amount)s for order %(number)s will not be made."),
    }[Status(refund.status)]
    if refund.ending == ShopWrite.Ending.SENT and terms.movements:  # Only then is it known where the money went.
        message = _("%(amount)s for order %(number)s is refunded to %(method)s.")
    names = ", ".join(dict.fromkeys(str(movement.method) for movement in terms.movements))
    words = message % {"amount": amount_of(refund), "number": terms.order_number, "method": names}
    if refund.status == Status.REFUSED and refund.reason:
        return "\n".join([words, _("Note from the shop: %(note)s") % {"note": refund.reason}])
    return words
