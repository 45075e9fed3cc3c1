"""The details on record for a conversation's owner. Unlike `lib.logs`, this finds them whatever their shape."""

import re
from collections.abc import Mapping

from support_bot.lib.logs import MASK, redact_text
from support_bot.models import Conversation

ADDRESS_PARTS = ("phone", "company", "line1", "line2", "district", "city", "postal_code")
LATEST_ORDERS = 100


def personal_details(conversation: Conversation) -> set[str]:
    details, names = [conversation.contact_email], []
    addresses = [proposal.input.get("address") for proposal in conversation.actions.all()]
    for proposal in conversation.actions.filter(tool="change_contact_details"):
        details += proposal.terms["details"].values()
    customer = conversation.customer
    if customer:
        # "Visa 4242" is someone's, and "Gift card" is anyone's.
        labels = [method.label for method in customer.payment_methods.all() if re.search(r"[\d@]", method.label)]
        details += [customer.email, customer.phone, *labels]
        names.append(customer.name)
        addresses += [
            customer.address,
            *customer.orders.order_by("-pk").values_list("address", flat=True)[:LATEST_ORDERS],
        ]
    for address in (each for each in addresses if isinstance(each, dict)):
        details += [address.get(part, "") for part in ADDRESS_PARTS]
        names.append(address.get("name", ""))
    details += [part for name in names if name for part in (name, *name.split())]
    # A lone character, or a flat's number, would match all sorts of other things.
    return {each for each in details if each and len(each) >= (4 if each.isdecimal() else 2)}


class Scrubber:
    """Masks a conversation's personal details in text, and swaps each of `stand_ins` for its value."""

    def __init__(self, conversation: Conversation, stand_ins: Mapping[str, str] | None = None) -> None:
        swaps = dict.fromkeys(personal_details(conversation), MASK) | dict(stand_ins or {})
        self.swaps = {old.lower(): new for old, new in swaps.items() if old}
        choices = "|".join(map(as_whole_word, sorted(self.swaps, key=len, reverse=True)))
        self.pattern = re.compile(choices or "(?!)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        # Shapes go first, as masking a name inside an e-mail address would leave the rest unrecognised.
        return self.pattern.sub(lambda match: self.swaps.get(match[0].lower(), MASK), redact_text(text))


def as_whole_word(text: str) -> str:
    """Chinese has no spaces, so only Latin letters and digits make a longer word."""
    before = "(?<![A-Za-z0-9])" if text[0].isascii() else ""
    after = "(?![A-Za-z0-9])" if text[-1].isascii() else ""
    return f"{before}{re.escape(text)}{after}"
