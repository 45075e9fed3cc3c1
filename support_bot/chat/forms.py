"""The form behind a card's button, read when it is opened."""

from django.utils.translation import gettext as _

from orders.changes.base import CUSTOMER, Actor, Change, OrderChange
from orders.changes.staff import changes_for
from orders.common.errors import Refused
from orders.models import Customer
from orders.selectors import get_order
from orders.shops import current_shop


def change_named(tool: str, actor: Actor = CUSTOMER) -> type[Change]:
    shop = current_shop()
    changes = {name: change for name, change in changes_for(actor).items() if shop.offers(name)}
    if tool not in changes:
        offered = ", ".join(changes) or "-"
        raise Refused(_("This shop does not offer that change. It offers: %(names)s.") % {"names": offered})
    return changes[tool]


def form_for(*, customer: Customer, tool: str, order_number: str, actor: Actor = CUSTOMER) -> dict[str, object]:
    """The value or the choices of each argument. `_fields`, which no argument can be called, says how to draw them."""
    change, order = change_named(tool, actor), None
    if issubclass(change, OrderChange):
        order = get_order(customer=customer, number=order_number)
        reason = change.obstacle(order)
        if reason:
            raise Refused(reason)
    form = change.form(customer, order)
    needed = {name for name, argument in change.model_fields.items() if argument.is_required()}
    if needed - {*form, "order_number"}:
        raise Refused(_("This change has no form. Please say what you need in a message."))
    fields = [
        {"name": name, "kind": each.kind, "label": str(each.label), "required": each.required, "limits": each.limits}
        for name, each in form.items()
    ]
    return {name: each.value for name, each in form.items()} | {"_fields": fields}
