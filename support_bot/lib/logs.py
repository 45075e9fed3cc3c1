"""One JSON object a line, redacted, with the conversation and run that it is about."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from support_bot.lib.redaction import MASK, redact_text

# Whoever reads a mailed link's token can use it. By its route, as a link that was cut short is logged too.
LINK_TOKEN = re.compile(r"(/(?:confirm|connect|choose|admin/password)/)[^\s\"']+")
current_ids: ContextVar[dict[str, object] | None] = ContextVar("current_ids", default=None)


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
