"""What mail programs and servers put in front of a subject."""

import re

REPLY = "re|aw|sv|回复|回覆|答复|答覆"
FORWARD = "fwd?|wg|tr|rv|转发|轉寄|転送"
# Not any word in brackets, which may be an order's number.
TAG = r"[\[【](?:external|ext|spam|外部|外部邮件)[\]】]:?"
COLON = r"\s*(?:\[\d+\]\s*)?[:：]"
PREFIXES = re.compile(rf"^(?:\s*(?:(?:{REPLY}|{FORWARD}){COLON}|{TAG}))+", re.I)
OF_A_REPLY = re.compile(rf"(?:{TAG}\s*)*(?:{REPLY}){COLON}", re.I)
OF_A_FORWARD = re.compile(rf"(?:{TAG}\s*)*(?:{FORWARD}){COLON}", re.I)
# In bytes. "Re" is as short in the languages that are not listed here: "Antw", "Odp", "返信".
LONGEST_PREFIX = 6


def split_label(subject: str) -> tuple[str, str]:
    """What stands before the first colon, and after it."""
    label, *rest = re.split("[:：]", re.sub(TAG, "", subject, flags=re.I), maxsplit=1)
    return (label.strip(), rest[0]) if rest else ("", subject)


def without_prefixes(subject: str) -> str:
    return " ".join(PREFIXES.sub("", subject).split())
