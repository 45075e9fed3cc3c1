"""Django reads as many bytes as `Content-Length` states, so it takes a chunked body, which has none, to be empty."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.handlers.wsgi import WSGIRequest
from django.http import JsonResponse
from django.utils import translation
from django.utils.translation import gettext as _
from gunicorn.http.errors import ParseException

MAX_CHUNKED_BYTES = 10 * 2**20  # The most that any other route takes. Each then applies its own limit.
BLOCK_BYTES = 64 * 1024
# A mail may be far larger, so these routes read the chunks themselves, once they have seen the key.
MAIL_ROUTES = "/api/v1/channels/email"


def measure_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        if not is_chunked or environ["PATH_INFO"].startswith(MAIL_ROUTES):
            return application(environ, start_response)
        # Nobody has been authenticated yet, so a large body waits on disk and not in memory.
        with SpooledTemporaryFile(BLOCK_BYTES) as body:
            try:
                while body.tell() <= MAX_CHUNKED_BYTES and (block := environ["wsgi.input"].read(BLOCK_BYTES)):
                    body.write(block)
            except (OSError, ParseException):
                return refuse(400, environ, start_response)
            size = body.tell()
            if size > MAX_CHUNKED_BYTES:
                return refuse(413, environ, start_response)
            body.seek(0)
            return application(environ | {"wsgi.input": body, "CONTENT_LENGTH": str(size)}, start_response)

    return measured


def refuse(status: int, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    with translation.override(translation.get_language_from_request(WSGIRequest(environ))):
        reasons = {
            400: _("The request's body is cut short or wrongly chunked."),
            413: _("The request is larger than %(size)d KB.") % {"size": MAX_CHUNKED_BYTES // 1024},
        }
    response = JsonResponse({"detail": reasons[status]}, status=status)
    start_response(f"{status} {response.reason_phrase}", list(response.items()))
    return response
