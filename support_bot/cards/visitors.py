"""The two cards whose forms take a visitor's e-mail address, so that it passes by the model."""

from django.utils.translation import gettext as _

from support_bot.cards.parts import Card


def sign_in_card(*, by_code: bool) -> Card:
    if by_code:
        hint = _("Enter the e-mail address that you ordered with, and we will send you a code.")
    else:
        hint = _("Sign in on the shop's site, and this chat carries on. You can also ask for a person.")
    return {"kind": "sign_in", "title": _("Sign in to see your orders"), "hint": hint, "by_code": by_code}


def contact_card() -> Card:
    hint = _("Leave your e-mail address, so that our answer reaches you if you go.")
    return {"kind": "contact", "title": _("Where can we reach you?"), "hint": hint}
