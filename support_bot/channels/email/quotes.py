"""Telling a mail's new words from its quotes and signature. In doubt, the words stay."""

import re

from support_bot.channels.email import subjects
from support_bot.channels.email.mime import NOBODY, Person
from support_bot.channels.email.signatures import without_signature

FORWARD = re.compile(
    r"-+ ?(forwarded message|转发的?(原?邮件|消息)(信息)?) ?-+|begin forwarded message:|下面是被转发的邮件[:：]", re.I
)
DIVIDER = re.compile(
    r"-{2,} ?(original( message)?|replied message|原始邮件|邮件原件|回复的原邮件|ursprüngliche nachricht) ?-{2,}", re.I
)
FROM_FIELD = re.compile(r"(from|von|发件人|寄件者) ?[:：]", re.I)
DATE_FIELD = re.compile(r"(sent|date|gesendet|datum|发送时间|寄件日期|日 ?期|时 ?间) ?[:：]", re.I)
SUBJECT_FIELD = re.compile(r"(subject|betreff|主 ?题|主旨) ?[:：]", re.I)
WROTE = re.compile(r"(wrote|写道|寫道|a écrit|escribió|schrieb .*) ?[:：]$")
WROTE_OPENING = re.compile(r"On |(At|Am|Le|El) .*\d|在 ?\d|.*于 ?\d{4}")
TIME, ADDRESS = re.compile(r"\d:\d\d"), re.compile(r"\w@\w")
RULE = re.compile(r"[-_]{3,}|原始邮件|")
TAGLINE = re.compile(
    r"sent from (my (iphone|ipad|android|samsung|galaxy|huawei)|outlook|yahoo mail|mail for)[\w ]{0,20}\.?"
    r"|(get|获取) ?outlook for \w+( ?<\S+>)?|(发自我的|从我的) ?(iphone|ipad|\w{0,4}手机) ?(发送)?"
    r"|[发来]自 ?\w{2,4}邮箱(大师)?",
    re.I,
)
LONGEST_MARK = 300  # A longer line is prose, and is not searched.


def new_words(text: str, *, subject: str = "", is_reply: bool = False, author: Person = NOBODY) -> str:
    """What was forwarded counts as new. If nothing else would be left, so does everything."""
    lines = text.split("\n")
    if subjects.OF_A_FORWARD.match(subject):
        return tidy(lines)
    marks = [" ".join(line.split()) if len(line) <= LONGEST_MARK else line[0] + "…" for line in lines]
    is_reply = is_reply or bool(subjects.OF_A_REPLY.match(subject))
    passages: list[list[str]] = [[]]  # What stands between quotes. Any of them may end in the signature.
    forwarded: list[str] = []
    skip_to, previous = 0, ""
    for at, mark in enumerate(marks):
        if at < skip_to:
            continue
        if FORWARD.fullmatch(mark):
            forwarded = lines[at:]
            break
        length = attribution_length(marks[at : at + 3])
        if length and next(filter(None, marks[at + length : at + 10]), "").startswith(">"):
            is_reply, skip_to = True, at + length
            continue
        if DIVIDER.fullmatch(mark) or (is_reply and starts_history(marks[at : at + 12], after=previous)):
            # Nothing marks the lines of this kind of quote, so it runs to the end.
            while passages[-1] and RULE.fullmatch(passages[-1][-1].strip()):
                passages[-1].pop()
            break
        if not is_reply and mark.startswith(">") and WROTE.search(mark):
            is_reply = True
        # In a first mail, a line that starts with ">" is the customer's own.
        if is_reply and mark.startswith(">"):
            passages.append([])
        elif not TAGLINE.fullmatch(mark):
            passages[-1].append(lines[at])
        previous = mark or previous
    kept = [line for passage in passages for line in without_signature(passage, author)]
    return tidy(kept + forwarded) or tidy(lines)


def attribution_length(marks: list[str]) -> int:
    """How many of these lines say "On Monday at 10:00, Lin wrote:", which an address may have wrapped."""
    if marks[0].startswith(">"):
        return 0
    opens = WROTE_OPENING.match(marks[0])
    if WROTE.search(marks[0]):
        return int(bool(opens or TIME.search(marks[0]) or ADDRESS.search(marks[0])))
    for length, mark in enumerate(marks[1:] if opens else [], start=2):
        if not mark or WROTE_OPENING.match(mark):
            break
        whole = " ".join(marks[:length])
        if WROTE.search(whole):
            return length if ADDRESS.search(whole) else 0
    return 0


def starts_history(marks: list[str], *, after: str) -> bool:
    """Outlook puts the earlier mail's headers above it, and 163 who wrote it and when.

    A customer who cites a mail gives less of that, or leads up to it with a colon.
    """
    attribution = " ".join(marks[: attribution_length(marks[:3])])
    has_headers = FROM_FIELD.match(marks[0]) and all(
        any(map(each.match, marks)) for each in (DATE_FIELD, SUBJECT_FIELD)
    )
    return bool(has_headers or (TIME.search(attribution) and ADDRESS.search(attribution))) and not after.endswith(
        (":", "：")
    )


def tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
