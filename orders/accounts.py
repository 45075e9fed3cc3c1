"""Which customer someone is, once they have proved an e-mail address.

A shop lets anyone register any address, so a registered buyer and a guest who share one stay two customers.
How the address is proved, and for how long that counts, is the caller's business.
"""

from typing import Literal, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders.models import Customer

AccountKind = Literal["registered", "guest"]


class Account(TypedDict):
    kind: AccountKind
    label: str


class MustChoose(Exception):
    def __init__(self, accounts: list[Account]) -> None:
        self.accounts = accounts


def kind_of(customer: Customer) -> AccountKind:
    return "guest" if customer.pk.lower() == customer.email.lower() else "registered"


def customers_at(email: str) -> list[Customer]:
    """At most one of each kind. Two of a kind may be two people, so their address proves neither."""
    # Staff never get in on e-mail alone.
    customers = list(Customer.objects.filter(email__iexact=email).exclude(user__is_staff=True)[:3])
    if len({kind_of(customer) for customer in customers}) < len(customers):
        return []
    return sorted(customers, key=lambda customer: kind_of(customer) == "guest")


def may_sign_in(customer: Customer) -> bool:
    """Asked again as a code is used: the customer may have been linked to a member of staff since it was sent."""
    return not customer.user or (customer.user.is_active and not customer.user.is_staff)


def account_of(customer: Customer) -> Account:
    kind, count = kind_of(customer), customer.orders.count()
    name = _("Orders placed as a guest") if kind == "guest" else _("Your account")
    orders = ngettext("%(count)d order", "%(count)d orders", count) % {"count": count}
    return {"kind": kind, "label": f"{name} · {orders}"}


def choose_customer(proven_email: str, kind: str = "") -> Customer | None:
    """The address's customer of that kind, if there is one. With two accounts and no kind, raises `MustChoose`."""
    customers = [each for each in customers_at(proven_email) if may_sign_in(each) and kind in ("", kind_of(each))]
    if len(customers) > 1:
        raise MustChoose([account_of(customer) for customer in customers])
    return customers[0] if customers else None
