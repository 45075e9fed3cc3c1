"""Everything of one customer's bears their number, so any text shows whose details it holds."""

import re

MARK = re.compile(r"(?:buyer|order|message)-\d{5}", re.IGNORECASE)
MESSAGE = re.compile(r"message-\d{5}-\d+")


def mark(kind, customer):
    return f"{kind}-{customer:05}"


def owner_of(marked):
    return int(marked.split("-")[1])


def neighbours_order(customer):
    """Customers ask for this one too. Its number may come back to them, and nothing else of it."""
    return mark("order", customer - 1)


def foreign_marks(text, customer):
    found = {each.lower() for each in MARK.findall(text)} - {neighbours_order(customer)}
    return {each for each in found if owner_of(each) != customer}
