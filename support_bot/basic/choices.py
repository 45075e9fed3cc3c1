"""The buttons that basic mode offers when it is unsure, and how it knows a press."""

from collections.abc import Iterable
from functools import cache

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from orders.common.text import fold
from support_bot.cards.parts import Choice

LABELS = {
    "order": _("Check an order"),
    "parcel": _("Track a parcel"),
    "dispatch": _("See if an order has shipped"),
    "orders": _("List my orders"),
    "cancel": _("Cancel a whole order"),
    "remove_item": _("Remove an item from an order"),
    "change_item": _("Change an item in an order"),
    "address": _("Change the delivery address"),
    "payment": _("Change how an order is paid"),
    "return": _("Return something for a refund"),
    "exchange": _("Exchange something I received"),
    "shipping_fee": _("See shipping fees"),
    "product": _("Look for a product"),
    "account": _("See my account details"),
    "contact": _("Change name or phone"),
    "discount_code": _("Check a discount code"),
    "forgotten_code": _("Apply a forgotten code"),
    "receipt": _("Get a receipt or an invoice"),
    "person": _("Ask for a person"),
}


def choices_for(intents: Iterable[str], message: str) -> list[Choice]:
    """A press repeats the message after the label, so it keeps its order number or item however late it comes."""
    return [{"label": str(LABELS[each]), "message": f"{LABELS[each]}: {message}"} for each in intents if each in LABELS]


def read_press(message: str) -> tuple[str, str] | None:
    """The intent that was chosen, and the message that it was chosen for."""
    label, _colon, original = message.partition(": ")
    intent = intents_by_label().get(fold(label))
    return (intent, original) if intent else None


@cache
def intents_by_label() -> dict[str, str]:
    intents: dict[str, str] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            intents |= {fold(str(label)): intent for intent, label in LABELS.items()}
    return intents
