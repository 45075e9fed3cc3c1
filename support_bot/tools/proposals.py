"""Tools that propose a change. None of them makes it: see `support_bot.chat.proposals`."""

from django.utils.translation import gettext_lazy as _

from orders.changes import addresses, after_delivery, before_shipping
from orders.changes.base import Change
from support_bot.tools.registry import Context, Result, tool

NOTHING_YET = (
    "NOTHING HAS CHANGED YET. The customer now sees a card with these terms, and only its Confirm button applies them; "
    "typing yes does not. Ask them to check it. A notice will tell you the outcome."
)
proposing = tool(activity=_("Preparing the change for you to check…"))


def propose(context: Context, change: Change) -> Result:
    terms = change.check(context.customer)
    shown = terms.model_dump(mode="json", exclude_defaults=True, exclude={"basis"})
    return Result({"status": NOTHING_YET, "terms": shown}, proposal=(change, terms))


@proposing
def cancel_order(context: Context, args: before_shipping.CancelOrder) -> Result:
    """Propose cancelling a whole order that has not shipped, with a refund of what was paid. It cannot remove single
    items. Not for delivered orders: use request_return."""
    return propose(context, args)


@proposing
def change_order_address(context: Context, args: addresses.ChangeOrderAddress) -> Result:
    """Propose a new delivery address for one order that has not shipped. Give the whole address; recipient and phone
    stay if left out. For China give province (region), city and district. It leaves the default address alone."""
    return propose(context, args)


@proposing
def change_order_items(context: Context, args: before_shipping.ChangeOrderItems) -> Result:
    """Propose swapping units of a paid, unshipped order for other variants of the same products. Put all of an order's
    swaps in one call, as a second replaces the first. Not for delivered orders: use request_exchange."""
    return propose(context, args)


@proposing
def change_order_payment(context: Context, args: before_shipping.ChangeOrderPayment) -> Result:
    """Propose paying for a paid, unshipped order with another of the customer's methods, and refunding the old one.
    It cannot add a method or split a payment."""
    return propose(context, args)


@proposing
def request_return(context: Context, args: after_delivery.RequestReturn) -> Result:
    """Propose sending back units of a delivered order for a refund, to the method that paid or a gift card. Staff
    review it afterwards. Put all of an order's units in one call. Not for unshipped orders: use cancel_order."""
    return propose(context, args)


@proposing
def request_exchange(context: Context, args: after_delivery.RequestExchange) -> Result:
    """Propose exchanging units of a delivered order for variants of the same products, or for the same variant if one
    is faulty. Staff review it afterwards. Put all units in one call. If unshipped, use change_order_items."""
    return propose(context, args)


@proposing
def change_default_address(context: Context, args: addresses.ChangeDefaultAddress) -> Result:
    """Propose a new default address for future orders. Not for an order already placed: use change_order_address."""
    return propose(context, args)
