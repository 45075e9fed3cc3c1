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
        Status.SENT: _("Under way"),
        Status.PENDING: _("Sent, pending"),
        Status.IN_DOUBT: _("Being checked"),
        Status.TO_APPROVE: _("Being reviewed"),
        Status.BY_HAND: _("To be paid by hand"),
        Status.DONE: _("Refunded"),
        Status.REFUSED: _("Not made"),
    }[Status(refund.status)]


def refund_in_words(refund: ShopWrite) -> str:
    terms = Terms.model_validate(refund.terms)
    under_way = _("Your refund of %(amount)s for order %(number)s is under way.")
    message = {
        Status.APPLYING: under_way,
        Status.SENT: under_way,
        Status.PENDING: _(
            "Your refund of %(amount)s for order %(number)s is with the payment provider, which has not paid it yet. "
            "That can take a few working days. We will tell you here."
        ),
        Status.IN_DOUBT: _(
            "We do not know yet whether your refund of %(amount)s for order %(number)s has gone through. "
            "A person is checking, and we will tell you here."
        ),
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
