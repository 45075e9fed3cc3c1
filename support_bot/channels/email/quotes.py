"""Telling a mail's new words from its quotes and signature. In doubt, the words stay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from email.utils import parseaddr

from django.conf import settings

from support_bot.channels.email import subjects
from support_bot.channels.email.attributions import (
    COLONS,
    DIVIDER,
    MOST_LINES,
    RULE,
    Attribution,
    attribution_in,
    names,
)
from support_bot.channels.email.mime import NOBODY, Person
from support_bot.channels.email.sent import Sent, letters_of
from support_bot.channels.email.signatures import without_signature

FORWARD = re.compile(
    r"-+ ?(forwarded message|转发的?(原?邮件|消息)(信息)?) ?-+|begin forwarded message:|下面是被转发的邮件[:：]", re.I
)
TAGLINE = re.compile(
    r"sent from (my (iphone|ipad|android|samsung|galaxy|huawei)|outlook|yahoo mail|mail for)[\w ]{0,20}\.?"
    r"|(get|获取) ?outlook for \w+( ?<\S+>)?|(发自我的|从我的) ?(iphone|ipad|\w{0,4}手机) ?(发送)?"
    r"|[发来]自 ?\w{2,4}邮箱(大师)?",
    re.I,
)
QUOTE_MARKS = re.compile(r"^(?: {0,3}>)+ ?")
LONGEST_MARK = 300  # A longer line is prose, and is not searched.
MOST_SECTIONS = 20


@dataclass
class Section:
    """The start of a mail, or an attribution and all that stands between it and the next."""

    lines: list[str] = field(default_factory=list)
    heading: list[str] = field(default_factory=list)
    is_unmarked_quote: bool = False  # Outlook's kind, whose lines have no ">".
    is_history: bool = False  # It is an earlier mail between the two of us, and not one that is shown to us.
    may_hold_answers: bool = False  # It is the shop's, and the very one that is replied to.


def new_words(
    text: str, *, subject: str = "", is_reply: bool = False, author: Person = NOBODY, sent: Sequence[Sent] = ()
) -> str:
    """`sent` are the mails of ours that it may quote. What was forwarded counts as new."""
    lines = text.split("\n")
    if subjects.OF_A_FORWARD.match(subject):
        return tidy(lines)
    end = next((at for at, line in enumerate(lines) if FORWARD.fullmatch(mark_of(line))), len(lines))
    is_reply = is_reply or bool(sent or subjects.OF_A_REPLY.match(subject))
    sections = sections_of(lines[:end], subject=subject, is_reply=is_reply, author=author, sent=sent)
    # In a first mail, a line that starts with ">" is the customer's own.
    has_quotes = is_reply or len(sections) > 1
    kept, quotes_ours = [], False
    for section in sections:
        ours = quoted_in(section, sent)
        quotes_ours = quotes_ours or bool(ours)
        for passage in passages_of(section, ours) if has_quotes else [section.lines]:
            kept += without_signature([line for line in passage if not TAGLINE.fullmatch(mark_of(line))], author)
    # Nothing is left of an answer that was typed into a quote that we do not know.
    return tidy(kept + lines[end:]) or ("" if quotes_ours else tidy(lines))


def sections_of(
    lines: list[str], *, subject: str, is_reply: bool, author: Person, sent: Sequence[Sent]
) -> list[Section]:
    from_name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    shop_names = [settings.SUPPORT_SHOP_NAME, from_name, address]
    marks = [mark_of(unquoted(line)) for line in lines]
    sections, at, above = [Section()], 0, ""
    while at < len(lines) and len(sections) < MOST_SECTIONS:
        found = Attribution()
        if marks[at]:
            found = attribution_in(marks[at : at + MOST_LINES], above=above, subject=subject, shop_names=shop_names)
        end = at + found.length
        below = [line for line in lines[end : end + MOST_LINES] if line.strip()] if marks[at] else []
        is_marked = bool(below) and is_quoted(below[0])
        is_ours = any(each.opens("".join(below[:3])) for each in sent)
        is_announced = is_reply or DIVIDER.fullmatch(above)
        has_attribution = found.length and (is_marked or is_ours or (is_announced and found.is_certain))
        if has_attribution or (is_ours and len(sections) == 1):
            heading = taken_rules(sections[-1].lines) + lines[at:end]
            # A customer who cites a mail leads up to it with a colon.
            is_history = names(found.author, [*shop_names, author.address]) and not above.endswith(COLONS)
            section = Section(heading=heading, is_unmarked_quote=not is_marked, is_history=is_history)
            section.may_hold_answers = len(sections) == 1 and bool(below) and names(found.author, shop_names)
            sections.append(section)
            at, above = end, ""
        else:
            sections[-1].lines.append(lines[at])
            at, above = at + 1, marks[at] or above
    sections[-1].lines += lines[at:]
    return sections


def taken_rules(lines: list[str]) -> list[str]:
    """Takes the rules and blank lines off their end."""
    taken = []
    while lines and (not lines[-1].strip() or RULE.fullmatch(mark_of(lines[-1]))):
        taken.append(lines.pop())
    return taken[::-1]


def quoted_in(section: Section, sent: Sequence[Sent]) -> Sent | None:
    letters = letters_of("\n".join(line for line in section.lines if section.is_unmarked_quote or is_quoted(line)))
    likeliest = max(sent, key=lambda each: each.share_in(letters), default=None)
    return likeliest if likeliest and likeliest.share_in(letters) else None


def passages_of(section: Section, ours: Sent | None) -> list[list[str]]:
    """What stands between quoted lines. Any of them may end in the signature."""
    if section.is_unmarked_quote:
        if ours:
            return [["", *filter(None, ours.cut_from([unquoted(line) for line in section.lines]))]]
        # Nothing shows where such a quote ends, so it runs to the end.
        whole = section.heading + section.lines
        if not section.is_history:
            return [whole]
        # Nor does anything show which words were typed into it, so all are kept, marked as a quote.
        return [["", *(f"> {line}" for line in whole if line.strip())]] if section.may_hold_answers else []
    lines = rejoined(section.lines, ours) if ours else section.lines
    quoted = [unquoted(line) for line in lines if is_quoted(line)]
    rests = iter(ours.cut_from(quoted) if ours else [])
    passages: list[list[str]] = [[]]
    for line in lines:
        if not is_quoted(line):
            passages[-1].append(line)
            continue
        rest = next(rests, "")
        # The writer may have trimmed the quote to a part of a sentence.
        is_trimmed = ours and rest == " ".join(unquoted(line).split()) and ours.has_in_one_line(rest)
        passages += [[rest], []] if rest and not is_trimmed else [[]]
    return passages


def rejoined(lines: list[str], ours: Sent) -> list[str]:
    """Some programs wrap a quoted line, and put no ">" in front of its end."""
    joined: list[str] = []
    for line in lines:
        may_go_on = joined and is_quoted(joined[-1]) and letters_of(joined[-1]) and not is_quoted(line)
        if may_go_on and letters_of(line) and ours.has_in_one_line(f"{joined[-1]} {line}"):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def mark_of(line: str) -> str:
    mark = " ".join(line.split())  # QQ pads the sender's line with hundreds of spaces.
    return mark if len(mark) <= LONGEST_MARK else "…"


def is_quoted(line: str) -> bool:
    return bool(QUOTE_MARKS.match(line))


def depth_of(line: str) -> int:
    marks = QUOTE_MARKS.match(line)
    return marks[0].count(">") if marks else 0


def unquoted(line: str) -> str:
    return QUOTE_MARKS.sub("", line)


def tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
