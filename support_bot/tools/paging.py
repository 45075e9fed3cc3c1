"""Keeps results small, and tells the model how to get the rest."""

import json
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from support_bot.lib.jsonable import jsonable

MAX_RESULT_LENGTH = 8000
PAGE_LENGTH = 5000

Page = Annotated[int, Field(ge=1, le=10_000, description="Starts at 1. A result says when there is a next one.")]


def to_json(value: object) -> str:
    return json.dumps(jsonable(value), ensure_ascii=False, separators=(",", ":"))


def as_text(data: object) -> str:
    text = data if isinstance(data, str) else to_json(data)
    if len(text) <= MAX_RESULT_LENGTH:
        return text
    note = f"\n[Cut at {MAX_RESULT_LENGTH} characters. Ask for less, or for another page, to get the rest.]"
    return text[: MAX_RESULT_LENGTH - len(note)] + note


def more(page: int) -> dict[str, object]:
    return {"more": f"There is more. Call again with page={page + 1}."}


def page_of(name: str, entries: Iterable[object], page: int) -> dict[str, object]:
    """Pages are filled by size, not by count, so that long entries do not get one cut."""
    number, length = 1, 0
    wanted: list[object] = []
    for entry in entries:
        size = len(to_json(entry))
        if length and length + size > PAGE_LENGTH:
            number, length = number + 1, 0
        if number > page:
            return {name: wanted} | more(page)
        length += size
        if number == page:
            wanted.append(entry)
    return {name: wanted}
