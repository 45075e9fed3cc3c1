"""Where a mail server, or a provider, posts incoming mail."""

from anymail.utils import get_request_basic_auth
from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from gunicorn.http.errors import ParseException
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orders.common.errors import NotFound, Refused
from support_bot.api.openapi import SchemaWithErrors
from support_bot.api.plumbing import BodyTooLarge, bears_key
from support_bot.channels.email.inbound import take_in
from support_bot.channels.email.mime import MAX_MEGABYTES
from support_bot.channels.email.posts import PROVIDERS
from support_bot.channels.email.providers import take_in_post

# Postmark's body holds each attachment twice.
MAX_POST_MEGABYTES = 80
MOST_MEGABYTES_SKIPPED = 200


class MailKey(BaseAuthentication):
    """A provider can only be given an address, so the key may also be the password in that."""

    def authenticate(self, request: Request) -> None:
        key, password = settings.SUPPORT_INBOUND_MAIL_KEY, (get_request_basic_auth(request) or "").partition(":")[2]
        if not (bears_key(request, key) or (key and constant_time_compare(password, key))):
            raise AuthenticationFailed(_("The key is missing or wrong."))

    def authenticate_header(self, request: Request) -> str:
        return 'Basic realm="mail"'  # Some clients send the password only once they are asked.


class MailKeyScheme(OpenApiAuthenticationExtension):
    target_class = MailKey
    name = "mailKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        description = "The value of SUPPORT_INBOUND_MAIL_KEY. It is also taken as the password of basic authentication."
        return {"type": "http", "scheme": "bearer", "description": description}


class MailView(APIView):
    authentication_classes = (MailKey,)
    permission_classes = ()
    schema = SchemaWithErrors()


class RawMailView(MailView):
    @extend_schema(request={"message/rfc822": OpenApiTypes.BINARY}, responses=dict)
    def post(self, request: Request) -> Response:
        """Take in one raw mail. It is safe to repeat."""
        take_in(body_of(request, MAX_MEGABYTES))
        return Response({})


class ProviderMailView(MailView):
    @extend_schema(
        operation_id="channels_email_provider_create",
        parameters=[OpenApiParameter("provider", str, OpenApiParameter.PATH, enum=list(PROVIDERS))],
        request={"application/json": dict, "multipart/form-data": dict},
        responses=dict,
    )
    def post(self, request: Request, provider: str) -> Response:
        """Take in the mail of a provider's inbound webhook. It is safe to repeat."""
        if provider not in PROVIDERS:
            raise NotFound(_("%(name)r is not one of %(lists)s.") % {"name": provider, "lists": ", ".join(PROVIDERS)})
        take_in_post(provider, request.META.get("CONTENT_TYPE", ""), body_of(request, MAX_POST_MEGABYTES))
        return Response({})


def body_of(request: Request, megabytes: int) -> bytes:
    """Whole or not at all: half a mail would be stored under the ID of the whole, which would then be a repeat."""
    limit, stated = megabytes * 10**6, int(request.META.get("CONTENT_LENGTH") or 0)
    is_chunked = "chunked" in request.headers.get("Transfer-Encoding", "").lower()  # See config/chunked.py.
    cut_short = Refused(_("The request's body is cut short or wrongly chunked."))
    stream = request.META["wsgi.input"] if is_chunked else request
    try:
        body = b"" if stated > limit else stream.read(limit + 1)
        if max(stated, len(body)) > limit:
            # A client that is still sending would see a broken pipe, not the refusal, and would try again.
            for _megabyte in range(MOST_MEGABYTES_SKIPPED):
                stream.read(10**6)
            raise BodyTooLarge(_("The mail is larger than %(size)d MB.") % {"size": megabytes})
    except (OSError, ParseException):
        raise cut_short from None
    if len(body) < stated:
        raise cut_short
    if not body:
        raise Refused(_("The request holds no mail."))
    return body
