"""How long a model may take, and which of its service's errors are worth another try."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import cast

import httpx2
from django.conf import settings

from support_bot.llm.protocol import HistoryRejected, ModelError, TransientModelError

# Pings keep a stream's read time-out from ever firing, and Celery's threads pool enforces no time limit.
MAX_STREAM_SECONDS = 180
NOT_A_COMMENT = re.compile(rb"^[^:\s]", re.MULTILINE)
OUT_OF_FUNDS = ("spend_limit_reached", "insufficient_quota", "credit balance", "API usage limit")
# llama.cpp and Ollama say this with a 500, and OpenRouter with a 404.
TAKES_NO_IMAGES = re.compile(r"image input|multimodal|support (images|vision)", re.IGNORECASE)


def error_for(status: int, headers: Mapping[str, str], message: str) -> ModelError:
    error = classify(status, headers, message)
    error.status = status
    return error


def classify(status: int, headers: Mapping[str, str], message: str) -> ModelError:
    reason = f"HTTP {status}: {message[:500]}"
    request_id = headers.get("request-id") or headers.get("x-request-id")
    if request_id:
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


def limit_waiting(response: httpx2.Response) -> None:
    """The client's time-out is for the first event. After that a model may think in silence, but not for ever."""
    response.stream = TimedBody(response)


class TimedBody(httpx2.SyncByteStream):
    """It sits below the SDK, whose iterators hide the pings that would keep a stream open past any deadline."""

    def __init__(self, response: httpx2.Response) -> None:
        self.body = cast(httpx2.SyncByteStream, response.stream)
        self.timeouts = response.request.extensions["timeout"]

    def __iter__(self) -> Iterator[bytes]:
        deadline = time.monotonic() + MAX_STREAM_SECONDS
        for piece in self.pieces():
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout(f"The reply was not finished after {MAX_STREAM_SECONDS} s.")
            yield piece

    def pieces(self) -> Iterator[bytes]:
        # The transport looks up its time-out as an iteration starts, so a second one takes over from the first.
        # The first stays referenced until the end: dropping it would close the connection.
        opening = iter(self.body)
        for piece in opening:
            yield piece
            if NOT_A_COMMENT.search(piece):
                self.timeouts["read"] = settings.SUPPORT_MODEL_SILENCE
                yield from self.body
                return

    def close(self) -> None:
        self.body.close()
