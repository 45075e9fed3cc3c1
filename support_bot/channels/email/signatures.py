"""Cutting the signature from the end of a mail's words. If one line may be more than that, all of them stay."""

import re
from itertools import dropwhile

from support_bot.channels.email.mime import Person

STANDARD_MARK = re.compile(r"--\s+")  # Without the space, two dashes may just part two thoughts.
POSTSCRIPT = re.compile(r"\s*(p\.? ?s\b|另外|附[:：]|补充)", re.I)
CLOSING = re.compile(
    r"((best|kind|warm) )?(regards|wishes)|best|(many )?thanks|thank you|cheers|sincerely|谢谢|祝好", re.I
)
# Words with capitals, but neither shouted nor an order's number.
NAME_OR_TITLE = re.compile(r"(?=.*[a-z])(?!.*\d)[A-Z][\w'.-]*(,? ([A-Z][\w'.-]*|of|at|[&|])){0,6}")
# Bare digits may as well be an order's number or a postcode.
PHONE = r"((tel|phone|mobile|fax|电话|手机)[.:： ]*\+?|\+)[\d(][\d ()-]{3,}"
ADDRESS = r"[^\s@]+@[^\s@]+"
CONTACT_DETAIL = re.compile(rf"{PHONE}|((e-?mail|web|邮箱)[.:： ]{{0,3}})?({ADDRESS}|(www\.|https?://)[\w.-]+/?)", re.I)
DISCLAIMER = re.compile(r"^(this (e-?mail|message)|本邮件).{0,80}(confidential|保密).*(\n.+)*", re.I | re.M)
CARD_OF_163 = re.compile(rf"\| \|\n.+\n\|\n\|\n{ADDRESS}\n\|")
MOST_LINES, MOST_CHARACTERS = 30, 3000
MOST_NAMES = 3  # A person, a title and a company. More lines are likely to be a postal address.


def without_signature(lines: list[str], author: Person) -> list[str]:
    for at, line in enumerate(lines):
        if STANDARD_MARK.fullmatch(line):
            return lines[:at] + list(dropwhile(lambda each: not POSTSCRIPT.match(each), lines[at:]))
        if len(lines) - at <= MOST_LINES and is_signature(lines[at:], author):
            return lines[: at + is_closing(line)]
    return lines


def is_closing(line: str) -> bool:
    return bool(CLOSING.fullmatch(line.strip(" ,.!，。！")))


def is_signature(lines: list[str], author: Person) -> bool:
    text = "\n".join(line.strip() for line in lines)
    if len(text) > MOST_CHARACTERS:
        return False
    first, *rest = DISCLAIMER.sub("", text).split("\n")
    rest = list(filter(None, rest))
    # QQ signs with the account's name and address, after a blank line.
    if CARD_OF_163.fullmatch(text.strip()) or (not first and rest == list(author)):
        return True
    if not (first == "--" or is_closing(first)):
        return False
    words = [line for line in rest if not CONTACT_DETAIL.fullmatch(line)]
    has_details = 0 < len(words) < len(rest)
    are_names = all(line == author.name or NAME_OR_TITLE.fullmatch(line) for line in words)
    return has_details and are_names and len(words) <= MOST_NAMES
