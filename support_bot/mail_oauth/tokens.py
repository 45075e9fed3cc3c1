"""The authorisation code flow of OAuth 2.0 (RFC 6749), with PKCE (RFC 7636). It stores nothing."""

from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import urlencode

import httpx2
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from orders.common.database import release_connection
from orders.common.text import storable
from support_bot.mail_oauth.providers import PROVIDERS

TIMEOUT_SECONDS = 10
MAX_REASON = 300
TRANSIENT_ERRORS = ("temporarily_unavailable", "server_error")


class TokenRefused(Exception):
    """The grant or the app is no longer accepted, or never was."""


@dataclass(frozen=True)
class App:
    """What the owner has registered with the provider."""

    provider: str
    tenant: str
    client_id: str
    client_secret: str = field(repr=False)


class Tokens(BaseModel):
    access_token: str = Field(pattern="^[!-~]+$", repr=False)
    expires_in: int = Field(default=3600, gt=0, lt=10**9)
    refresh_token: str = Field(default="", repr=False)


class Failure(BaseModel):
    error: str
    error_description: str = ""

    def __str__(self) -> str:
        # Microsoft's further lines hold only the IDs of a trace.
        description = self.error_description.partition("\n")[0].strip()
        return f"{description} ({self.error})" if description else self.error


def consent_url(app: App, *, account: str, redirect_uri: str, state: str, verifier: str) -> str:
    provider = PROVIDERS[app.provider]
    query = {
        "response_type": "code",
        "client_id": app.client_id,
        "redirect_uri": redirect_uri,
        "scope": provider.scope,
        "login_hint": account,
        "state": state,
        "code_challenge": urlsafe_base64_encode(sha256(verifier.encode()).digest()),
        "code_challenge_method": "S256",
        **provider.options,
    }
    return f"{provider.consent_url.format(tenant=app.tenant)}?{urlencode(query)}"


def redeem(app: App, *, code: str, redirect_uri: str, verifier: str) -> Tokens:
    tokens = ask(app, grant_type="authorization_code", code=code, redirect_uri=redirect_uri, code_verifier=verifier)
    if not tokens.refresh_token:
        raise TokenRefused(_("Access was given only for a short time. Allow the app to keep its access."))
    return tokens


def ask(app: App, **grant: str) -> Tokens:
    """Raises `TokenRefused`, or `ConnectionError` if asking again may help."""
    provider = PROVIDERS[app.provider]
    form = {"client_id": app.client_id, "client_secret": app.client_secret, **grant}
    release_connection()
    try:
        answer = httpx2.post(provider.token_url.format(tenant=app.tenant), data=form, timeout=TIMEOUT_SECONDS)
    except httpx2.HTTPError as error:
        raise unavailable(app, str(error) or type(error).__name__) from error
    try:
        if answer.is_success:
            return Tokens.model_validate_json(answer.content)
        failure = Failure.model_validate_json(answer.content)
    except ValidationError:
        raise unavailable(app, f"HTTP {answer.status_code}") from None  # Its text would quote the tokens.
    reason = str(failure)
    for secret in filter(None, map(form.get, ("client_secret", "refresh_token", "code"))):
        reason = reason.replace(secret, "•••")
    reason = storable(reason[:MAX_REASON])
    if answer.status_code in (400, 401, 403) and failure.error not in TRANSIENT_ERRORS:
        raise TokenRefused(reason)
    raise unavailable(app, reason)


def revoke(provider: str, refresh_token: str) -> None:
    """By RFC 7009, where the provider offers that."""
    url = PROVIDERS[provider].revoke_url
    if url:
        release_connection()
        httpx2.post(url, data={"token": refresh_token}, timeout=TIMEOUT_SECONDS).raise_for_status()


def unavailable(app: App, reason: str) -> ConnectionError:
    text = _("%(provider)s gave no proper answer: %(reason)s")
    return ConnectionError(text % {"provider": PROVIDERS[app.provider].label, "reason": reason})
