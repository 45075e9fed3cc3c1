"""What logs and audit rows may hold: no phones, e-mails or addresses. A log is one JSON object a line."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

import regex
from pydantic_core import to_jsonable_python

MASK = "[redacted]"
PERSONAL_FIELD = re.compile("address|phone|mobile|e-?mail|recipient|line[12]|street|postal|zip", re.IGNORECASE)
PERSONAL_TEXT = regex.compile(
    r"""
    [A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,5}
    | \+\d[\d ()-]{6,18}\d                                                   # international
    | (?<![A-Za-z0-9#.-])(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)      # Chinese mobile
    | (?<![A-Za-z0-9#.-])0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}(?!\d)               # with a trunk prefix
    | (?<![A-Za-z0-9#.-])\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}(?!\d)               # North American
    | \p{Han}{1,30}(?:路|街|道|巷|弄|村|小区|胡同)\ ?\d{1,5}\ ?[号栋幢](?:[\dA-Za-z号栋幢座楼层单元室-]{1,20})?
    | \b\d{1,5}\ (?:[A-Za-z]{1,20}\ ){1,3}(?i:street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|court)\b
    """,
    regex.VERBOSE,
)
# Whoever reads a mailed link's token can use it. By its route, as a link that was cut short is logged too.
LINK_TOKEN = re.compile(r"(/(?:confirm|receipt|connect|choose|admin/password)/)[^\s\"']+")
current_ids: ContextVar[dict[str, object] | None] = ContextVar("current_ids", default=None)


def redact_text(text: str) -> str:
    return PERSONAL_TEXT.sub(MASK, text, concurrent=False)


def redact(value: object) -> object:
    """Fields are known by their names. In free text only the usual shapes can be found."""
    match value:
        case dict():
            fields = {str(key): item for key, item in value.items()}
            return {key: MASK if PERSONAL_FIELD.search(key) else redact(item) for key, item in fields.items()}
        case list():
            return [redact(item) for item in value]
        case str():
            return redact_text(value)
        case None | int() | float():
            return value
        case _:
            return redact(to_jsonable_python(value, fallback=str))


@contextmanager
def logging_about(**ids: object) -> Iterator[None]:
    token = current_ids.set(ids)
    try:
        yield
    finally:
        current_ids.reset(token)


def fit_to_log(text: str) -> str:
    return redact_text(LINK_TOKEN.sub(rf"\1{MASK}", text))


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": fit_to_log(record.getMessage()),
            **(current_ids.get() or {}),
        }
        if record.exc_info:
            entry["exception"] = fit_to_log(self.formatException(record.exc_info))
        return json.dumps(entry, ensure_ascii=False, default=str)
