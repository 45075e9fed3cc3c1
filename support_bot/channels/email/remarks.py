"""What a colleague writes above a mail that they forward. It is for staff, so it stays out of the customer's turn."""

import re
from dataclasses import replace
from itertools import takewhile

from support_bot.channels.base import Incoming
from support_bot.channels.email.attributions import FIELD, MOST_LINES, RULE, sentence_in
from support_bot.channels.email.known_senders import UNEXPLAINED, Kind, kind_of
from support_bot.channels.email.quotes import FORWARD, mark_of, unquoted
from support_bot.channels.email.subjects import OF_A_FORWARD
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH

FROM = re.compile(r"[*|]? ?(from|von|van|de|发件人|寄件[人者]|差出人) ?[:：|]", re.I)


def with_remarks_apart(incoming: Incoming) -> Incoming:
    via = str(incoming.details.get("via", incoming.sender))
    if via == incoming.sender or kind_of(via) not in (Kind.COLLEAGUE, Kind.MIXED, UNEXPLAINED):
        return incoming
    lines = incoming.text.split("\n")
    start = start_of_the_forward([mark_of(unquoted(line)) for line in lines], incoming)
    above = [unquoted(line) for line in lines[:start]]
    remarks = "\n".join(line for line in above if not is_a_separator(mark_of(line))).strip()
    if not remarks:
        return incoming
    details = incoming.details | {"remarks": remarks[:MAX_MESSAGE_LENGTH]}
    return replace(incoming, text="\n".join(lines[start:]), details=details)


def is_a_separator(line: str) -> bool:
    return bool(FORWARD.fullmatch(line) or RULE.fullmatch(line))


def start_of_the_forward(lines: list[str], incoming: Incoming) -> int:
    """The heading that names the customer is the surest sign, as a mail can pass through several colleagues.

    Their address elsewhere is none: the colleague may have typed it, or it may stand below the customer's own words.
    """
    marks = [at for at, line in enumerate(lines) if FORWARD.fullmatch(line)]
    if not (marks or OF_A_FORWARD.match(incoming.subject)):
        return 0
    starts = []
    for at in range(len(lines)):
        heading = heading_of(lines[at : at + MOST_LINES])
        if incoming.sender in heading.lower():
            return at
        if heading:
            starts.append(at)
    return min(marks + starts, default=0)


def heading_of(lines: list[str]) -> str:
    """What a mail program has put above a mail, if these lines start with that."""
    if FROM.match(lines[0]):
        return " ".join(takewhile(FIELD.fullmatch, lines))
    return sentence_in(lines, shop_names=[]).author
