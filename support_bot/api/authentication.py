"""Who is calling. Both ways in end in a `Identity`, and views know nothing else."""

import time
from functools import lru_cache
from typing import Any

import jwt
from django.conf import settings
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from orders.models import Customer
from orders.text import storable
from support_bot.models import Identity

CLOCK_SKEW_SECONDS = 5
END_OF_YEAR_9999 = 253_402_300_799  # Any time since 1978, given in milliseconds, is a larger number.


@lru_cache(maxsize=4096)
def verified(token: str, secret: str) -> dict[str, Any]:
    """Remembered, as each poll brings the same token. So the caller must check `exp` again."""
    return jwt.decode(
        token, secret, algorithms=["HS256"], options={"require": ["exp", "sub"]}, leeway=CLOCK_SKEW_SECONDS
    )


def customer_id_in(authorization: str) -> str | None:
    """The `sub` of a bearer token that the shop has signed, or `None` if the header holds no bearer token."""
    scheme, _space, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    if not settings.SUPPORT_IDENTITY_SECRET:
        raise AuthenticationFailed(_("This shop does not accept tokens."))
    try:
        claims = verified(token.strip(), settings.SUPPORT_IDENTITY_SECRET)
        if int(claims["exp"]) + CLOCK_SKEW_SECONDS < time.time():
            raise jwt.ExpiredSignatureError("Signature has expired")
        if int(claims["exp"]) > END_OF_YEAR_9999:
            raise jwt.InvalidTokenError(_("exp is after the year 9999. Give it in seconds, not milliseconds."))
    except jwt.InvalidTokenError as error:
        reason = storable(str(error))  # It may quote the token.
        raise AuthenticationFailed(_("The token is not valid: %(reason)s") % {"reason": reason}) from None
    return storable(claims["sub"])


def customer_id_of(user: Any) -> str | None:
    return Customer.objects.filter(user=user).values_list("pk", flat=True).first() if user.is_active else None


def customer_of(caller: Identity) -> Customer:
    try:
        return Customer.objects.get(pk=caller.id)
    except Customer.DoesNotExist:
        raise AuthenticationFailed(_("The token names a customer whom this shop has not imported.")) from None


class CustomerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        customer_id = customer_id_in(request.headers.get("Authorization", ""))
        if customer_id is None:
            return None
        return Identity.customer(customer_id), None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CustomerSession(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        if not (signed_in := super().authenticate(request)):  # This is also what checks the CSRF token.
            return None
        customer_id = customer_id_of(signed_in[0])
        if customer_id is None:
            raise PermissionDenied(_("This account is not a customer's."))
        return Identity.customer(customer_id), None


class CustomerTokenScheme(OpenApiAuthenticationExtension):
    target_class = CustomerToken
    name = "customerToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}


class CustomerSessionScheme(OpenApiAuthenticationExtension):
    target_class = CustomerSession
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}
