from django.utils.translation import gettext_lazy as _

from orders.address_rules import check_address, letters
from orders.addresses import Address
from orders.changes.base import Actor, BuiltInChange, Change
from orders.changes.forms import Form, FormField, address_choices
from orders.models import Customer, Order
from orders.terms import Plan, Terms


def moved(old: dict[str, str] | None, new: Address) -> Plan:
    """A new address that omits the recipient or phone keeps the old ones. A company belongs to its building."""
    check_address(new)
    parts = ["name", "phone"]
    if old and new.company is None and letters(old["line1"]) == letters(new.line1):
        parts.append("company")
    kept = {part: old[part] for part in parts if old and part in old}
    return {"old_address": old, "address": kept | new.as_dict()}


class ChangeOrderAddress(BuiltInChange):
    """Propose a new delivery address for one order that has not shipped. Give the whole address; recipient and phone
    stay if left out. For China give province (region), city and district. It leaves the default address alone."""

    name = "change_order_address"
    label = _("Change address")
    done = _("The address of order %(number)s is changed.")
    statuses = ("unpaid", "paid")
    rests_on = ("status",)
    needs_nothing_shipped = True

    address: Address

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        assert order
        return {"address": FormField("address", address_choices(order.address))}

    def plan(self, order: Order) -> Plan:
        return moved(order.address, self.address)

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        order.address = terms.address
        order.save(update_fields=["address"])


class ChangeDefaultAddress(Change):
    """Propose a new default address for future orders. Not for an order already placed: use change_order_address."""

    name = "change_default_address"
    label = _("Change default address")
    done = _("Your default address is changed. Orders already placed keep theirs.")

    address: Address

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        return {"address": FormField("address", address_choices(customer.address))}

    def terms(self, customer: Customer, lock: bool) -> Terms:
        return Terms(change=self.name, **moved(customer.address, self.address))

    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> None:
        customer.address = terms.address
        customer.save(update_fields=["address"])
