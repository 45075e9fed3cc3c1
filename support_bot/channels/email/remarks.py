"""What a colleague writes around a mail that they pass on. It is for staff, so it stays out of the customer's turn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from support_bot.channels.base import Incoming
from support_bot.channels.email.attributions import FIELD, MOST_LINES, RULE, headers_in, sentence_in
from support_bot.channels.email.known_senders import UNEXPLAINED, Kind, kind_of
from support_bot.channels.email.parsing import Mail
from support_bot.channels.email.quotes import FORWARD, depth_of, mark_of, tidy, unquoted
from support_bot.channels.email.senders import copied_in
from support_bot.channels.email.subjects import OF_A_FORWARD, OF_A_REPLY
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH

FROM = re.compile(r"[*|]? ?(from|von|van|de|发件人|寄件[人者]|差出人) ?[:：|]", re.I)


@dataclass(frozen=True)
class Heading:
    """What a mail program has put above a mail that it forwards or quotes."""

    start: int
    end: int
    depth: int = 0  # How many ">" stand before each line of that mail.


def with_remarks_apart(incoming: Incoming, mail: Mail) -> Incoming:
    via = str(incoming.details.get("via", incoming.sender))
    if via == incoming.sender or incoming.sender in copied_in(mail.message, besides=via):
        return incoming  # The customer wrote all of it, or was sent it.
    kind = kind_of(via)
    if kind not in (Kind.COLLEAGUE, Kind.MIXED, UNEXPLAINED):
        return incoming

    # Not the mail's new words, as in a reply those are the remarks alone.
    lines = mail.whole_text.split("\n")
    heading = customers_heading(lines, mail, customer=incoming.sender)
    if not heading and kind != Kind.COLLEAGUE:
        return incoming  # It may be a form's.
    heading = heading or Heading(start=len(lines), end=len(lines))

    around, passed_on = lines[: heading.start], lines[heading.start : heading.end]
    for line in lines[heading.end :]:
        if depth_of(line) < heading.depth:
            around.append(line)
        else:
            passed_on.append(line)
    remarks = tidy([line for line in map(unquoted, around) if not is_a_separator(mark_of(line))])
    if not remarks:
        return incoming
    details = incoming.details | {"remarks": remarks[:MAX_MESSAGE_LENGTH]}
    return replace(incoming, text=tidy(passed_on), details=details)


def is_a_separator(line: str) -> bool:
    return bool(FORWARD.fullmatch(line) or RULE.fullmatch(line))


def customers_heading(lines: list[str], mail: Mail, *, customer: str) -> Heading | None:
    """The heading that names the customer is the surest sign, as a mail can pass through several colleagues.

    Their address elsewhere is none: the colleague may have typed it, or it may stand below the customer's own words.
    """
    marks = [mark_of(unquoted(line)) for line in lines]
    is_a_forward = bool(OF_A_FORWARD.match(mail.subject) or any(map(FORWARD.fullmatch, marks)))
    if mail.sender == customer and not is_a_forward:
        return None  # A form has put them in Reply-To, and what it quotes, they have pasted.
    is_announced = is_a_forward or bool(OF_A_REPLY.match(mail.subject))
    headings = list(headings_in(lines, marks, subject=mail.subject, is_announced=is_announced))
    naming = [each for each in headings if customer in " ".join(marks[each.start : each.end]).lower()]
    return next(iter(naming or headings), None)


def headings_in(lines: list[str], marks: list[str], *, subject: str, is_announced: bool) -> Iterator[Heading]:
    """A whole one is told by its shape. A form also writes "From:", so that counts only where a mail is announced."""
    for at, mark in enumerate(marks):
        paragraph = list(takewhile(bool, marks[at : at + MOST_LINES]))
        if not paragraph:
            continue
        headers = headers_in(paragraph, subject, shop_names=[], has_divider=False)
        sentence = sentence_in(paragraph, shop_names=[])
        if FORWARD.fullmatch(mark):
            yield Heading(at, at + 1, depth_of(lines[at]))
        elif headers.length or (is_announced and FROM.match(mark)):
            fields = list(takewhile(FIELD.fullmatch, paragraph))
            end = at + max(headers.length, len(fields))
            # A deeper line below is the start of a quote that the mail itself holds.
            yield Heading(at, end, min(depth_of(lines[at]), depth_below(lines, end)))
        elif sentence.length:
            end = at + sentence.length
            depth = depth_below(lines, end)
            if sentence.is_certain or depth:
                yield Heading(at, end, depth)


def depth_below(lines: list[str], end: int) -> int:
    return depth_of(next(filter(str.strip, lines[end : end + MOST_LINES]), ""))
