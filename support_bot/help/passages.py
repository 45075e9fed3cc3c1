"""Cuts an article into passages, each short enough to quote and able to stand alone."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from markdown_it.token import Token

from support_bot.lib.markdown import parser

# Raise it when the cutting, the terms or the telling of languages change, and the worker indexes every article again.
VERSION = 5
PASSAGE_LENGTH = 700
HEADING_LENGTH = 200
BETWEEN_HEADINGS = " › "
AFTER_A_SENTENCE = re.compile(r"(?<=[。！？\n])|(?<=[^\d][.!?] )")


class Block(NamedTuple):
    kind: Literal["heading", "table", "paragraph", "other"]
    source: str
    level: int = 0
    heading: str = ""


def blocks_in(body: str) -> Iterator[Block]:
    """The outermost blocks, and tables wherever they are. Every line that is not blank is in exactly one."""
    lines = re.split(r"\r\n?|\n", body)
    tokens: list[Token] = []
    parser.block.parse("\n".join(lines), parser, {}, tokens)
    starts, edges = {}, {0, len(lines)}
    for position, token in enumerate(tokens):
        if token.map and (token.level == 0 or token.type == "table_open"):
            starts[token.map[0]] = tokens[position : position + 2]
            edges.update(token.map)
    for start, end in pairwise(sorted(edges)):
        source = textwrap.dedent("\n".join(lines[start:end])).strip()
        match starts.get(start):
            case [Token(type="heading_open", tag=tag), inline]:
                yield Block("heading", source, int(tag[1]), " ".join(inline.content.split()))
            case [Token(type="table_open"), _]:
                yield Block("table", source)
            case [Token(type="paragraph_open"), _] if source:
                yield Block("paragraph", source)
            case _ if source:
                yield Block("other", source)


def packed(parts: Iterable[str], joint: str, room: int = PASSAGE_LENGTH) -> Iterator[str]:
    """As many parts together as there is room for. None is cut."""
    text = ""
    for part in parts:
        if text and len(text) + len(joint) + len(part) > room:
            yield text
            text = ""
        text = f"{text}{joint}{part}" if text else part
    if text:
        yield text


def pieces_of_table(source: str) -> list[str]:
    lines = source.split("\n")
    header = "\n".join(lines[:2])
    # Rows get at least as much room as the header, or a huge one would be repeated for every row.
    room = max(PASSAGE_LENGTH - len(header) - 1, len(header))
    return [f"{header}\n{rows}" for rows in packed(lines[2:], "\n", room)] or [header]


def pieces_of_text(source: str) -> list[str]:
    """Cut between lines or sentences, and failing those between words."""
    parts = [
        part
        for sentence in AFTER_A_SENTENCE.split(source)
        for part in textwrap.wrap(
            sentence, PASSAGE_LENGTH, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
        )
    ]
    return [piece.strip() for piece in packed(parts, "") if piece.strip()]


def pieces_in(body: str) -> Iterator[tuple[str, str]]:
    chain: dict[int, str] = {}
    for block in blocks_in(body):
        if block.kind == "heading":
            chain = {level: text for level, text in chain.items() if level < block.level}
            chain[block.level] = block.heading[:HEADING_LENGTH]
            continue
        cut = pieces_of_table if block.kind == "table" else pieces_of_text
        for piece in cut(block.source):
            yield BETWEEN_HEADINGS.join(filter(None, chain.values())), piece


def passages_in(body: str) -> Iterator[tuple[str, str]]:
    """Each with its chain of headings, outermost first. Short blocks under one heading stay together."""
    for headings, pieces in groupby(pieces_in(body), key=lambda each: each[0]):
        for text in packed((piece for _headings, piece in pieces), "\n\n"):
            yield headings, text
