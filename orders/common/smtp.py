"""The connection to the server that sends our mail."""

import smtplib
from collections.abc import Sequence
from typing import Any

from django.core.mail.backends import smtp

from orders.common.destinations import guarding


class AllOrNone(smtplib.SMTP):
    """A server that refuses only some recipients takes the mail for the others, and Django calls that sent."""

    def rcpt(self, recip: str, options: Sequence[str] = ()) -> tuple[int, bytes]:
        code, words = super().rcpt(recip, options)
        if code >= 400:
            raise smtplib.SMTPRecipientsRefused({recip: (code, words)})
        return code, words


class AllOrNoneOverSSL(AllOrNone, smtplib.SMTP_SSL):
    pass


class SMTPBackend(smtp.EmailBackend):
    def __init__(self, *, to_all_or_none: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.to_all_or_none = to_all_or_none

    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        if self.to_all_or_none:
            return AllOrNoneOverSSL if self.use_ssl else AllOrNone
        return smtplib.SMTP_SSL if self.use_ssl else smtplib.SMTP

    def open(self) -> bool | None:
        with guarding("EMAIL_URL"):
            return super().open()
