import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.utils.http import parse_header_parameters

from config.chunked import measure_chunked_bodies


def ignore_unusable_charsets(application: WSGIApplication) -> WSGIApplication:
    """Django takes any of Python's codecs as a charset, and with one such as `hex` fails before any middleware."""

    def checked(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            _kind, parameters = parse_header_parameters(environ.get("CONTENT_TYPE", ""))
            b"\xff".decode(parameters.get("charset", "utf-8"), "replace")
        except (LookupError, ValueError):
            environ["CONTENT_TYPE"] = environ["CONTENT_TYPE"].partition(";")[0]
        return application(environ, start_response)

    return checked


def with_stored_settings(application: WSGIApplication) -> WSGIApplication:
    """A server may fork after it has loaded this, so each of its processes starts to follow them by itself."""
    from support_bot.ops.following import follow_the_owner  # Its models need the settings that are named below.

    def following(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        follow_the_owner()
        return application(environ, start_response)

    return following


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = with_stored_settings(ignore_unusable_charsets(measure_chunked_bodies(get_wsgi_application())))
