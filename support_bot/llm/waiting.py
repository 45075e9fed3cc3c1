"""A short wait for a stream's first event, and a longer one between events, as a model may think in silence."""

import re
from collections.abc import Iterator
from typing import cast

import httpx2
from django.conf import settings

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
