"""Making a text fit for WeChat: no live markup, and in parts that it takes."""

import re

# WeChat takes under 2048. The rest is room to say that more is to come.
MAX_BYTES = 1900
ANCHOR = re.compile(r"<a\s[^<>=]*=[^<>]*>|</a\s*>", re.IGNORECASE)
OPENS_ANCHOR = re.compile(r"<(?=a\b|\s+a\s+href)", re.IGNORECASE)
# Where a part may end, best first: after a paragraph, a line, a sentence, a word, or a character that no link holds.
ENDS = [re.compile(end) for end in (r"\n\n", r"\n", r"[。！？；]+[”’）」]*|[.!?]\s", r"\s", r"[^!-~]")]


def without_anchors(text: str) -> str:
    """WeChat makes `<a href>` a link that hides where it leads. Taking one out must not put another together."""
    return OPENS_ANCHOR.sub("＜", ANCHOR.sub("", text))


def split(text: str) -> list[str]:
    parts = []
    while text := text.strip():
        fitting = text.encode()[:MAX_BYTES].decode(errors="ignore")
        end = len(text) if fitting == text else best_end(fitting)
        parts.append(text[:end].strip())
        text = text[end:]
    return parts


def best_end(fitting: str) -> int:
    """Sends are few, so a good end that leaves much of the part empty loses to a worse one."""
    ends = [max((match.end() for match in pattern.finditer(fitting)), default=0) for pattern in ENDS]
    return next((end for end in ends if end > len(fitting) * 0.7), max(ends) or len(fitting))
