"""Sending with XOAUTH2."""

import smtplib
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.utils.encoding import force_str

from orders.common.smtp import SMTPBackend
from support_bot.mail_oauth import grants


class Backend(SMTPBackend):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.password = ""  # With none, Django connects and leaves the login to us.

    def open(self) -> bool | None:
        if self.connection:
            return False
        scheme = "smtp+ssl" if self.use_ssl else "smtp+tls" if self.use_tls else "smtp"
        server = f"{scheme}://{self.host}:{self.port}"
        try:
            grants.access_token(server)  # While the grant is lapsed, the server is left alone.
            if not super().open():
                return None
            self.sign_in(server)
        except Exception:
            self.close()
            if self.fail_silently:
                return None
            raise
        return True

    def sign_in(self, server: str) -> None:
        try:
            grants.sign_in(server, partial(authenticate, self), refusal=smtplib.SMTPAuthenticationError)
        except smtplib.SMTPAuthenticationError as refusal:
            if refusal.smtp_code >= 500:
                grants.note_refusal("smtp", f"{refusal.smtp_code} {force_str(refusal.smtp_error, errors='replace')}")
            raise
        grants.note_refusal("smtp", "")


def authenticate(backend: SMTPBackend, token: str) -> None:
    def respond(challenge: bytes | None = None) -> str:
        # Google words a refusal as a challenge, and ends it once that has had an empty answer.
        return f"user={backend.username}\1auth=Bearer {token}\1\1" if challenge is None else ""

    assert backend.connection
    backend.connection.ehlo_or_helo_if_needed()
    backend.connection.auth("XOAUTH2", respond)


def try_token(server: str, *, account: str, token: str) -> None:
    """Raises an `OSError` unless the token is that account's, and may send."""
    url = urlsplit(server)
    encryption = {"use_ssl": url.scheme == "smtp+ssl", "use_tls": url.scheme == "smtp+tls"}
    with SMTPBackend(host=url.hostname, port=url.port, username=account, password="", **encryption) as backend:
        authenticate(backend, token)
