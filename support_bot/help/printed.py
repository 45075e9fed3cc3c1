"""A PDF's page has only lines. This makes paragraphs of them."""

import re
from unicodedata import east_asian_width, normalize

MARKUP = re.compile(r"[\\`*_\[\]<>|~]|^[#=]|^-(?=-)")
# Fonts give ligatures for "fi" and the like, and radicals for the Chinese characters that look the same.
LOOK_ALIKES = re.compile("[\u2f00-\u2fd5\ufb00-\ufb06]")
SENTENCE_ENDS = ".!?:。！？："
SHORT_LINE = 0.6


def is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


def width_of(line: str) -> int:
    return len(line) + sum(map(is_wide, line))


def markdown_of(page: str) -> str:
    """A line that stops well short of the margin, or with its sentence, ends a paragraph."""
    page = LOOK_ALIKES.sub(lambda match: normalize("NFKC", match[0]), page)
    lines = [line.strip() for line in page.splitlines() if line.strip()]
    margin = max(map(width_of, lines), default=0)
    parts = []
    for line in lines:
        parts.append(MARKUP.sub(r"\\\g<0>", line))
        if line[-1] in SENTENCE_ENDS or width_of(line) < margin * SHORT_LINE:
            parts.append("\n\n")
        elif not is_wide(line[-1]):
            parts.append(" ")
    return "".join(parts).strip()
