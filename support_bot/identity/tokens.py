"""The tokens that this app gives out. Each kind has a prefix, which no shop's JWT can begin with."""

import hashlib
import secrets
from datetime import timedelta

from django.core import signing
from django.utils import timezone

from orders.models import Customer
from support_bot.models import Identity, VerifiedSession, Visitor

VISITOR, VERIFIED = "visitor_", "verified_"
VERIFIED_SECONDS = 2 * 3600


def visitor_signer() -> signing.Signer:
    return signing.Signer(salt="visitor token", sep=".")


def new_visitor_token() -> str:
    """Signed, so that a poll knows its visitor without a query."""
    return visitor_signer().sign(VISITOR + Visitor.objects.create().pk.hex)


def visitor_in(token: str) -> Identity | None:
    try:
        return Identity.visitor(visitor_signer().unsign(token).removeprefix(VISITOR))
    except signing.BadSignature:
        return None


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_verified_token(customer: Customer) -> str:
    token, expires_at = VERIFIED + secrets.token_urlsafe(32), timezone.now() + timedelta(seconds=VERIFIED_SECONDS)
    VerifiedSession.objects.create(digest=digest_of(token), customer=customer, expires_at=expires_at)
    return token


def verified_session(token: str) -> VerifiedSession | None:
    return VerifiedSession.objects.filter(digest=digest_of(token), expires_at__gt=timezone.now()).first()


def forget_ended_sessions() -> None:
    VerifiedSession.objects.filter(expires_at__lte=timezone.now()).delete()
