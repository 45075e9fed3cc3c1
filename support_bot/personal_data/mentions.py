"""What a person can be recognised by, in text that does not say whose it is."""

import json
import re
from collections.abc import Iterable, Iterator

from orders.models import Customer

MASK = "…"


class Mentions:
    """Finds any of some texts as whole words. Chinese has no spaces, so only Latin letters and digits make a word."""

    def __init__(self, texts: Iterable[str]) -> None:
        choices = sorted({text for text in texts if len(text) > 1}, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(as_whole_word, choices)) or "(?!)", re.IGNORECASE)

    def are_in(self, *values: object) -> bool:
        return any(self.pattern.search(text) for value in values for text in texts_in(value))

    def masked(self, text: str) -> str:
        return self.pattern.sub(MASK, text)


def as_whole_word(text: str) -> str:
    before = "(?<![A-Za-z0-9])" if text[0].isascii() else ""
    after = "(?![A-Za-z0-9])" if text[-1].isascii() else ""
    return f"{before}{re.escape(text)}{after}"


def texts_in(value: object) -> Iterator[str]:
    """Also those in JSON that is stored as text, which may spell a name in escapes."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from texts_in(part)
    elif isinstance(value, str):
        yield value
        yield from texts_in(parsed(value))


def parsed(text: str) -> object:
    try:
        return json.loads(text) if text.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


class PersonalDetails:
    """A customer's, both today's and those that their history remembers."""

    def __init__(self, customer: Customer) -> None:
        accounts = [vars(customer), json.loads(customer.imported or "{}")]
        places = [customer.address]
        if customer.pk:
            for entry in customer.history.all():
                sides = [entry.details.get("old", {}), entry.details.get("new", {})]
                accounts += [] if entry.order_id else sides
                places += [entry.details.get("old_address"), *(each.get("address") for each in [entry.details, *sides])]
            places += customer.orders.values_list("address", flat=True)
        people = accounts + [place for place in places if place]
        self.names = values_of(people, "name")
        self.phones = values_of(people, "phone")
        self.streets = values_of(people, "line1")
        # Where they write from. A guest's ID is their address.
        self.addresses = {email.lower() for email in values_of(accounts, "email") | {customer.pk} if "@" in email}
        self.addresses |= values_of(accounts, "wechat_openid") | {customer.email} - {""}
        # A bare number says nothing of anyone, and would be found in every price.
        self.ids = set() if customer.pk.isdecimal() else {customer.pk}

    def mentions(self, *more: str) -> Mentions:
        return Mentions([*self.names, *self.phones, *self.streets, *self.addresses, *self.ids, *more])


def values_of(records: list[dict[str, object]], name: str) -> set[str]:
    return {str(record[name]) for record in records if record.get(name)}
