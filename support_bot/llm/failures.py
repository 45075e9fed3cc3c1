"""Sorts a service's errors into those worth another try and the rest."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from support_bot.llm.protocol import HistoryRejected, ModelError, TransientModelError

# Pings keep a stream's read time-out from ever firing, and Celery's threads pool enforces no time limit.
MAX_STREAM_SECONDS = 180
OUT_OF_FUNDS = ("spend_limit_reached", "insufficient_quota", "credit balance", "API usage limit")
# llama.cpp and Ollama say this with a 500, and OpenRouter with a 404.
TAKES_NO_IMAGES = re.compile(r"image input|multimodal|support (images|vision)", re.IGNORECASE)


def error_for(status: int, headers: Mapping[str, str], message: str) -> ModelError:
    reason = f"HTTP {status}: {message[:500]}"
    if request_id := headers.get("request-id") or headers.get("x-request-id"):
        reason += f" (request {request_id})"
    if any(sign in message for sign in OUT_OF_FUNDS):
        return ModelError(reason)
    if TAKES_NO_IMAGES.search(message):
        return HistoryRejected(reason)
    advice = headers.get("x-should-retry")
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        return TransientModelError(reason, retry_after=retry_after(headers))
    return HistoryRejected(reason) if status in (400, 413, 422) else ModelError(reason)


def retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def check_deadline(started: float) -> None:
    if time.monotonic() - started > MAX_STREAM_SECONDS:
        raise TransientModelError(f"The reply was not finished after {MAX_STREAM_SECONDS} s.")
