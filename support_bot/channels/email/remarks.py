"""What a colleague writes above a mail that they forward. It is for staff, so it stays out of the customer's turn."""

from dataclasses import replace

from support_bot.channels.base import Incoming
from support_bot.channels.email.attributions import BRACKETED_ADDRESS, FIELD
from support_bot.channels.email.known_senders import UNEXPLAINED, Kind, kind_of
from support_bot.channels.email.quotes import FORWARD, mark_of, unquoted
from support_bot.channels.email.subjects import OF_A_FORWARD
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH


def with_remarks_apart(incoming: Incoming) -> Incoming:
    via = str(incoming.details.get("via", incoming.sender))
    if via == incoming.sender or kind_of(via) not in (Kind.COLLEAGUE, UNEXPLAINED):
        return incoming
    lines = incoming.text.split("\n")
    start = start_of_the_forward([mark_of(unquoted(line)) for line in lines], incoming)
    remarks = "\n".join(line for line in lines[:start] if not FORWARD.fullmatch(mark_of(line))).strip()
    if not remarks:
        return incoming
    details = incoming.details | {"remarks": remarks[:MAX_MESSAGE_LENGTH]}
    return replace(incoming, text="\n".join(lines[start:]), details=details)


def start_of_the_forward(lines: list[str], incoming: Incoming) -> int:
    """The header that names the customer is the surest sign, as a mail can pass through several colleagues."""
    marks = [at for at, line in enumerate(lines) if FORWARD.fullmatch(line)]
    if not (marks or OF_A_FORWARD.match(incoming.subject)):
        return 0
    first = marks[0] if marks else 0
    for at, line in enumerate(lines[first:], start=first):
        if incoming.sender in line.lower() and (FIELD.fullmatch(line) or BRACKETED_ADDRESS.search(line)):
            return at
    return first
