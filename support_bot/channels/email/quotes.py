"""Telling a mail's new words from its quotes and signature. In doubt, the words stay."""

import re

REPLY_SUBJECT = re.compile(r"(re|aw|回复|回覆|答复) ?[:：]", re.I)
FORWARD_SUBJECT = re.compile(r"(fwd?|转发|轉寄) ?[:：]", re.I)

FORWARD = re.compile(
    r"-+ ?(forwarded message|转发的?(原?邮件|消息)(信息)?) ?-+|begin forwarded message:|下面是被转发的邮件[:：]", re.I
)
DIVIDER = re.compile(r"-{2,} ?(original( message)?|replied message|原始邮件|邮件原件|回复的原邮件) ?-{2,}", re.I)
FROM_FIELD = re.compile(r"(from|发件人|寄件者) ?[:：]", re.I)
# Not "To" or "Date", which a customer may well write under "From" about a size or a parcel.
MAIL_FIELD = re.compile(r"(subject|sent|主 ?题|主旨|发送时间) ?[:：]", re.I)
WROTE = re.compile(r"(wrote|写道|寫道|a écrit|escribió) ?[:：]$")
WROTE_OPENING = re.compile(r"On |(At|Le|El) .*\d|在 ?\d|.*于 ?\d{4}")
TIME_OR_ADDRESS = re.compile(r"\d:\d\d|\w@\w")
RULE = re.compile(r"[-_]{3,}|原始邮件|")
CONTACT_DETAILS = re.compile(r"\w@\w|www\.|https?://|\b(tel|phone|mobile)\b|电话|手机", re.I)
TAGLINE = re.compile(
    r"sent from (my (iphone|ipad|android|samsung|galaxy|huawei)|outlook|yahoo mail|mail for)[\w ]{0,20}\.?"
    r"|(get|获取) ?outlook for \w+( ?<\S+>)?|(发自我的|从我的) ?(iphone|ipad|\w{0,4}手机) ?(发送)?"
    r"|[发来]自 ?\w{2,4}邮箱(大师)?",
    re.I,
)
LONGEST_MARK = 300  # A longer line is prose, and is not searched.
SIGNATURE_LINES = 10


def new_words(text: str, *, subject: str = "", is_reply: bool = False) -> str:
    """What was forwarded counts as new. If nothing else would be left, so does everything."""
    if FORWARD_SUBJECT.match(subject):
        return tidy(text.split("\n"))
    lines = text.split("\n")
    marks = [" ".join(line.split()) if len(line) <= LONGEST_MARK else line[0] + "…" for line in lines]
    is_reply = is_reply or bool(REPLY_SUBJECT.match(subject))
    kept: list[str] = []
    in_signature, skip_to = False, 0
    for at, mark in enumerate(marks):
        if at < skip_to:
            continue
        if FORWARD.fullmatch(mark):
            kept += lines[at:]
            break
        length = attribution_length(marks[at : at + 3])
        if length and next(filter(None, marks[at + length : at + 10]), "").startswith(">"):
            is_reply, skip_to = True, at + length
            continue
        if TIME_OR_ADDRESS.search(" ".join(marks[at : at + length])) or starts_history(marks[at : at + 12]):
            # Nothing marks the lines of this kind of quote, so it runs to the end.
            while kept and RULE.fullmatch(kept[-1].strip()):
                kept.pop()
            break
        # In a first mail, a line that starts with ">" is the customer's own.
        if mark.startswith(">") and (is_reply := is_reply or bool(WROTE.search(mark))):
            in_signature = False
        elif in_signature or starts_signature(lines[at : at + SIGNATURE_LINES]):
            in_signature = True
        elif not TAGLINE.fullmatch(mark):
            kept.append(lines[at])
    return tidy(kept) or tidy(lines)


def attribution_length(marks: list[str]) -> int:
    """How many of these lines say "On Monday at 10:00, Lin wrote:", which may be wrapped."""
    if marks[0].startswith(">"):
        return 0
    for length, mark in enumerate(marks, start=1):
        opens = WROTE_OPENING.match(mark)
        if not mark or (length > 1 and opens):
            break
        if WROTE.search(mark):
            return length if length > 1 or opens or TIME_OR_ADDRESS.search(mark) else 0
        if length == 1 and not opens:
            break
    return 0


def starts_history(marks: list[str]) -> bool:
    """Outlook, QQ and 163 put a divider, or the earlier mail's headers, above it."""
    return bool(DIVIDER.fullmatch(marks[0]) or (FROM_FIELD.match(marks[0]) and any(map(MAIL_FIELD.match, marks))))


def starts_signature(lines: list[str]) -> bool:
    """The standard mark ends in a space. Without it, two dashes may just part two thoughts."""
    return lines[0].rstrip() == "--" and (lines[0] != "--" or any(map(CONTACT_DETAILS.search, lines)))


def tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
