"""A customer's own name and phone."""

import re
import unicodedata

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.changes.base import Actor, Change
from orders.changes.forms import Form, FormField
from orders.common.errors import Refused
from orders.models import Customer, Order
from orders.terms import Terms
from orders.validation import Label

# The most is that of the international numbering plan, E.164.
FEWEST_DIGITS, MOST_DIGITS = 7, 15


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    has_markup = any(character in "<>" or unicodedata.category(character) == "Cc" for character in name)
    if has_markup or not any(character.isalpha() for character in name):
        raise Refused(gettext("A name needs at least one letter, and cannot hold < or >."))
    return name


def checked_phone(typed: str) -> str:
    phone = " ".join(unicodedata.normalize("NFKC", typed).split())
    digits = sum(character.isdecimal() for character in phone)
    if not (re.fullmatch(r"\+?[0-9 ().-]+", phone) and FEWEST_DIGITS <= digits <= MOST_DIGITS):
        message = gettext("A phone number has %(fewest)d to %(most)d digits, and may start with +.")
        raise Refused(message % {"fewest": FEWEST_DIGITS, "most": MOST_DIGITS})
    return phone


def new_details(terms: Terms) -> dict[str, str]:
    """By the names of the customer's fields. What stays as it is, is left out."""
    return {part: str(terms.details[part]) for part in ("name", "phone") if part in terms.details}


def store_details(customer: Customer, terms: Terms) -> None:
    details = new_details(terms)
    for part, value in details.items():
        setattr(customer, part, value)
    customer.details_changed_at = timezone.now()
    customer.save(update_fields=[*details, "details_changed_at"])


class ChangeContactDetails(Change):
    """Propose a new name or phone for the account. Not for an order's recipient: use change_order_address."""

    name = "change_contact_details"
    label = _("Change name or phone")
    done = _("Your details are changed. Your default address and orders already placed keep their recipient and phone.")
    labels = {"old_name": _("Old name"), "name": _("New name"), "old_phone": _("Old phone"), "phone": _("New phone")}

    full_name: Label | None = None
    phone: Label | None = None

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        return {
            "full_name": FormField("text", customer.name, _("Full name"), bool(customer.name), {"maxlength": 200}),
            "phone": FormField("text", customer.phone, _("Phone"), bool(customer.phone), {"maxlength": 30}),
        }

    def terms(self, customer: Customer, lock: bool) -> Terms:
        # The form sends both, and what the shop has on record need not pass our checks.
        details: dict[str, str] = {}
        if self.full_name and self.full_name != customer.name:
            details |= {"old_name": customer.name, "name": checked_name(self.full_name)}
        if self.phone and self.phone != customer.phone:
            details |= {"old_phone": customer.phone, "phone": checked_phone(self.phone)}
        if not details:
            raise Refused(gettext("Give a name or a phone number that differs from the one on your account."))
        return Terms(change=self.name, details=details)

    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> None:
        store_details(customer, terms)
