"""What a customer is told about a replacement. Only one that the shop has is given a number."""

from django.utils.translation import gettext as _

from orders.models import Order, ShopWrite
from orders.money import format_money
from orders.validation import web_address_in

Status = ShopWrite.Status


def link_to_pay(order: Order) -> str:
    return web_address_in(order.pay_url) or "" if order.status == Order.Status.UNPAID else ""


def replacement_state(write: ShopWrite) -> str:
    made = write.order_made()
    if made:
        return _("Order %(number)s") % {"number": made.number}
    return _("Being arranged by staff") if write.status in ShopWrite.WITH_STAFF else str(write.get_status_display())


def replacement_in_words(write: ShopWrite) -> str:
    names, made = {"number": write.terms["order_number"]}, write.order_made()
    if made:
        return order_in_words(made)
    if write.status in ShopWrite.UNDER_WAY:
        return _("Your replacement for order %(number)s is being ordered. We will tell you here.") % names
    if write.status in ShopWrite.WITH_STAFF:
        return _("Staff will arrange your replacement for order %(number)s. We will tell you here.") % names
    if write.status == Status.DONE:
        return _("Staff have arranged your replacement for order %(number)s.") % names
    sorry = _("Sorry, the replacement for order %(number)s will not be sent.") % names
    return "\n".join([sorry, _("Note from the shop: %(note)s") % {"note": write.reason}]) if write.reason else sorry


def order_in_words(order: Order) -> str:
    names = {
        "number": order.replaces,
        "new": order.number,
        "amount": format_money(order.total, order.currency),
        "url": link_to_pay(order),
    }
    lines = [_("Your replacement for order %(number)s is order %(new)s.")]
    if names["url"]:
        lines.append(_("It ships once you have paid the difference of %(amount)s: %(url)s"))
    elif order.status == Order.Status.UNPAID and order.total:
        lines.append(_("It ships once you have paid the difference of %(amount)s. The shop will tell you how."))
    return "\n".join(line % names for line in lines)
