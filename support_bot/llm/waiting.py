"""Reads a stream: a short wait for its first event, and a longer one between events, as a model may think."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from typing import cast

import httpx2
from django.conf import settings

from support_bot.llm.failures import check_deadline
from support_bot.llm.protocol import ServiceJson

NOT_A_COMMENT = re.compile(rb"^[^:\s]", re.MULTILINE)


def allow_silence_once_begun(response: httpx2.Response) -> None:
    response.stream = PatientBody(response)


class PatientBody(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response) -> None:
        self.body = cast(httpx2.SyncByteStream, response.stream)
        self.timeouts = response.request.extensions["timeout"]

    def __iter__(self) -> Iterator[bytes]:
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


def chunks_in(body: Iterable[bytes]) -> Iterator[ServiceJson]:
    """The data of each event. The SDKs' own iterators hide keep-alive comments, and so could wait past any deadline."""
    started, rest = time.monotonic(), b""
    for piece in body:
        check_deadline(started)
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                yield json.loads(data.decode())
