"""The changes that this process knows, built in or from a plug-in."""

import re

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.changes.base import Change
from orders.common.registry import Registry, name_taken

CHANGES: Registry[type[Change]] = Registry()
# These share the history and the webhook with the changes, so no change can take one of their names.
OTHER_EVENTS = {
    "approve_return": _("Return approved"),
    "approve_exchange": _("Exchange approved"),
    "lapse_return": _("Return lapsed"),
    "lapse_exchange": _("Exchange lapsed"),
    "accept_return": _("Return accepted"),
    "reject_return": _("Return rejected"),
    "accept_exchange": _("Exchange accepted"),
    "reject_exchange": _("Exchange rejected"),
    "accept_problem": _("Problem report accepted"),
    "reject_problem": _("Problem report rejected"),
    "send_replacement": _("Send a replacement"),
    "replacement": _("Replacement order"),
    "import": _("Updated by an import"),
    "shipped": _("Shipped"),
    "delivered": _("Delivered"),
    "edit": _("Edited in admin"),
}
SHOP_WRITES = {"refund": _("Refund"), "check_payment": _("Check the payment")}


def register(change: type[Change]) -> type[Change]:
    """What a change lacks is said now, and not when a customer first asks for it."""
    missing = [name for name in sorted(change.__class_vars__) if not hasattr(change, name)]
    missing += sorted(change.__abstractmethods__)
    if not change.__doc__:
        missing.append("__doc__")
    if missing:
        message = gettext("%(name)s must define %(parts)s.")
        raise ImproperlyConfigured(message % {"name": change.__name__, "parts": ", ".join(missing)})
    require_plain_name(change.name)
    if change.name in OTHER_EVENTS:
        raise name_taken(change.name)
    return CHANGES.add(change.name, change)


def require_plain_name(name: str) -> None:
    """One that every model's API takes, and that fits the columns which store it."""
    if not re.fullmatch(r"\w{1,40}", name, re.ASCII):
        message = gettext("The name %(name)s must be at most 40 English letters, digits and underscores.")
        raise ImproperlyConfigured(message % {"name": name})
