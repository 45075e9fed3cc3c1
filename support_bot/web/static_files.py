"""Scripts and styles under an address that changes with them, so that a browser can keep them for good.

The version is a folder and not a part of each name, so a module's relative imports get it too, with no build step.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware

View = Callable[[HttpRequest], HttpResponseBase]
FOR_GOOD = "public, max-age=31536000, immutable"


@cache
def version() -> str:
    """Of the files' names and contents, so that all machines which run one release agree on it."""
    digest = hashlib.sha256()
    for finder in get_finders():
        for name, storage in sorted(finder.list(None), key=lambda found: found[0]):
            digest.update(name.encode() + Path(storage.path(name)).read_bytes())
    return digest.hexdigest()[:12]


class Versioned(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        # While debugging, files change under a running server.
        return super().url(name if settings.DEBUG else f"v-{version()}/{name}")


def serve_static_files(get_response: View) -> View:
    serve, compressor = WhiteNoiseMiddleware(get_response), GZipMiddleware(get_response)
    versioned = re.compile(rf"{re.escape(serve.static_prefix)}v-([0-9a-f]{{12}})/(.+)")
    ours = version()  # Now, as WhiteNoise has just noted the size of each file.

    def middleware(request: HttpRequest) -> HttpResponseBase:
        address = versioned.fullmatch(request.path_info)
        if not address:
            return serve(request)
        request.path_info = serve.static_prefix + address[2]
        response = serve(request)
        if response.status_code != 200:
            return response
        # During an upgrade, a page from one release can ask a process of the other. What it gets must not be kept.
        response["Cache-Control"] = FOR_GOOD if address[1] == ours else "no-store"
        return compressor.process_response(request, response)

    return middleware
