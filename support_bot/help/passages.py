"""Cuts an article into passages."""

import re
import textwrap
from collections.abc import Iterator

VERSION = 1
PASSAGE_LENGTH = 700


def passages_in(body: str) -> Iterator[tuple[str, str]]:
    """Each with its heading. Short paragraphs under one heading stay together."""
    pieces = ["", *re.split(r"^#{1,6} +(.*)$", body.replace("\r\n", "\n"), flags=re.MULTILINE)]
    for heading, section in zip(pieces[::2], pieces[1::2], strict=True):
        text = ""
        for paragraph in re.split(r"\n\s*\n", section.strip()):
            for part in textwrap.wrap(paragraph, PASSAGE_LENGTH, replace_whitespace=False):
                if text and len(text) + len(part) > PASSAGE_LENGTH:
                    yield heading[:200], text
                    text = ""
                text = f"{text}\n\n{part}".strip()
        if text:
            yield heading[:200], text
