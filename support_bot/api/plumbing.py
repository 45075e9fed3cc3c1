"""What all API routes share: bounded JSON in, and errors out as `{"detail": ...}`."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.parsers import JSONParser
from rest_framework.response import Response

from orders.common.errors import NotFound, Refused, TooFast
from orders.common.text import is_storable

MAX_BODY_BYTES = 64 * 1024


class BodyTooLarge(exceptions.APIException):
    status_code = 413


def refuse_body_over(size: int, request: HttpRequest) -> None:
    if int(request.META.get("CONTENT_LENGTH") or 0) > size:
        raise BodyTooLarge(_("The request is larger than %(size)d KB.") % {"size": size // 1024})


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, object]:
        assert parser_context
        refuse_body_over(MAX_BODY_BYTES, parser_context["request"])
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None
        if not is_storable(data):
            raise exceptions.ParseError(_("The request contains a character that cannot be stored."))
        return data


class TextField(serializers.CharField):
    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


def bears_key(request: HttpRequest, key: str) -> bool:
    """A key that is not set opens nothing."""
    return bool(key) and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {key}")


def reasons_in(detail: object) -> list[str]:
    """A list's errors are nested under each item's position."""
    if isinstance(detail, dict):
        detail = list(detail.values())
    return [reason for item in detail for reason in reasons_in(item)] if isinstance(detail, list) else [str(detail)]


def handle_exception(error: Exception, context: dict[str, object]) -> Response | None:
    from rest_framework.views import exception_handler  # That module imports this one, for the parser.

    if isinstance(error, NotFound):
        return Response({"detail": str(error)}, status=404)
    if isinstance(error, TooFast):
        return Response({"detail": str(error)}, status=429, headers={"Retry-After": str(error.seconds)})
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        reasons = reasons_in(error.detail)
        return Response({"detail": " ".join(reasons), "fields": error.detail}, status=400)
    return exception_handler(error, context)
