"""Who is calling. Every way in ends in an `Identity`."""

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

from orders.common.errors import Refused
from orders.common.text import storable
from orders.models import Customer
from orders.shops import connected_shop
from orders.store.erased import still_erased
from support_bot.identity import tokens
from support_bot.identity.shop_customers import ShopClaims, find_customer_id, is_clashing
from support_bot.models import Identity, VerifiedSession

CLOCK_SKEW_SECONDS = 5
END_OF_YEAR_9999 = 253_402_300_799  # Any time since 1978, given in milliseconds, is a larger number.
MAX_CLAIM_LENGTH = 200


class NotSignedIn(AuthenticationFailed):
    """`detail` is for the shopper, and `reason` for whoever wrote the client."""

    def __init__(self, reason: str) -> None:
        detail = _("We can't tell who you are any more. Please reload the page, or sign in again.")
        super().__init__({"detail": detail, "reason": reason})


@lru_cache(maxsize=4096)
def verified(token: str, secret: str) -> dict[str, Any]:
    """Remembered, as each poll brings the same token. So the caller must check `exp` again."""
    return jwt.decode(
        token,
        secret,
        algorithms=["HS256"],
        options={"require": ["exp", "sub"], "verify_sub": False},  # It would refuse a number.
        leeway=CLOCK_SKEW_SECONDS,
    )


def bearer_in(authorization: str) -> str | None:
    scheme, _space, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def shop_claims_in(token: str) -> ShopClaims:
    if not settings.SUPPORT_IDENTITY_SECRET:
        raise NotSignedIn(_("This shop does not accept tokens."))
    try:
        claims = verified(token, settings.SUPPORT_IDENTITY_SECRET)
        if int(claims["exp"]) + CLOCK_SKEW_SECONDS < time.time():
            raise jwt.ExpiredSignatureError("Signature has expired")
        if int(claims["exp"]) > END_OF_YEAR_9999:
            raise jwt.InvalidTokenError(_("exp is after the year 9999. Give it in seconds, not milliseconds."))
        sub = str(claims["sub"]) if type(claims["sub"]) in (str, int) else ""
        if not sub.strip() or len(sub.lower()) > MAX_CLAIM_LENGTH or storable(sub) != sub:
            raise jwt.InvalidTokenError(_("sub must be a whole number, or a text of 1 to 200 characters."))
    except jwt.InvalidTokenError as error:
        reason = storable(str(error))  # It may quote the token.
        raise NotSignedIn(_("The token is not valid: %(reason)s") % {"reason": reason}) from None
    email = claims.get("email") if claims.get("email_verified") is True else ""
    return ShopClaims(sub, optional_text(claims.get("name")), optional_text(email))


def optional_text(claim: object) -> str:
    return storable(claim).strip()[:MAX_CLAIM_LENGTH] if isinstance(claim, str) else ""


@lru_cache(maxsize=4096)
def remembered_customer_id(claims: ShopClaims, minute: int) -> str:
    """Looked up once a minute, which keeps a poll at one query."""
    if is_clashing(claims):
        raise NotSignedIn(_("This ID may be another customer's here. Staff can settle that under Shop connection."))
    return find_customer_id(claims)


def customer_id_for(claims: ShopClaims) -> str:
    if "@" in claims.sub or claims.verified_email or connected_shop():
        return remembered_customer_id(claims, int(time.time() // 60))
    return claims.sub


def customer_id_of(user: Any) -> str | None:
    return Customer.objects.filter(user=user).values_list("pk", flat=True).first() if user.is_active else None


def customer_of(caller: Identity) -> Customer:
    if caller.kind != "customer":
        raise Refused(_("Please sign in first. That needs your account."))
    try:
        return Customer.objects.get(pk=caller.id)
    except Customer.DoesNotExist:
        if still_erased({caller.id: ""}):
            return Customer(pk=caller.id)  # They may look around with nothing stored.
        raise NotSignedIn(_("The customer no longer exists.")) from None


def visitor_of(token: str) -> Identity:
    if not settings.SUPPORT_VISITORS:
        raise NotSignedIn(_("SUPPORT_VISITORS is off."))
    visitor = tokens.visitor_in(token)
    if not visitor:
        raise NotSignedIn(_("This is not a visitor's token."))
    return visitor


class CustomerToken(BaseAuthentication):
    """A bearer token of any kind: a visitor's, a verified one or the shop's. Its prefix picks the one check."""

    def authenticate(self, request: Request) -> tuple[Identity, ShopClaims | VerifiedSession | None] | None:
        token = bearer_in(request.headers.get("Authorization", ""))
        if token is None:
            return None
        if token.startswith(tokens.VISITOR):
            return visitor_of(token), None
        if token.startswith(tokens.VERIFIED):
            session = tokens.verified_session(token)
            if not session:
                raise NotSignedIn(_("The verified session has ended."))
            return Identity.customer(session.customer_id), session
        claims = shop_claims_in(token)
        return Identity.customer(customer_id_for(claims)), claims

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CustomerSession(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        signed_in = super().authenticate(request)  # This is also what checks the CSRF token.
        if not signed_in:
            return None
        customer_id = customer_id_of(signed_in[0])
        if customer_id is None:
            raise PermissionDenied(_("This account is not a customer's."))
        return Identity.customer(customer_id), None


class CustomerTokenScheme(OpenApiAuthenticationExtension):
    target_class = CustomerToken
    name = "customerToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CustomerSessionScheme(OpenApiAuthenticationExtension):
    target_class = CustomerSession
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}
