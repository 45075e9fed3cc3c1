"""How the widget knows staff on another site, where a frame gets no cookies: by a signed link that they opened."""

from datetime import timedelta

import jwt
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.crypto import salted_hmac

PREVIEW_DAYS = 7


def signing_key() -> bytes:
    return salted_hmac("widget preview", "", algorithm="sha256").digest()


def preview_token(user: User) -> str:
    """A JWT, as the launcher can read from one when it ends."""
    return jwt.encode({"sub": str(user.pk), "exp": timezone.now() + timedelta(PREVIEW_DAYS)}, signing_key())


def is_preview(token: str) -> bool:
    """A link ends with the account of whoever made it."""
    try:
        claims = jwt.decode(token, signing_key(), algorithms=["HS256"])
    except jwt.InvalidTokenError:
        return False
    return User.objects.filter(pk=claims["sub"], is_active=True, is_staff=True).exists()
