"""One JSON object a line, redacted, with the conversation and run that it is about."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from support_bot.lib.redaction import redact_text

current_ids: ContextVar[dict[str, object] | None] = ContextVar("current_ids", default=None)


@contextmanager
def logging_about(**ids: object) -> Iterator[None]:
    token = current_ids.set(ids)
    try:
        yield
    finally:
        current_ids.reset(token)


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": redact_text(record.getMessage()),
            **(current_ids.get() or {}),
        }
        if record.exc_info:
            entry["exception"] = redact_text(self.formatException(record.exc_info))
        return json.dumps(entry, ensure_ascii=False, default=str)
