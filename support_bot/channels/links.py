"""Signed links, for what the chat page does with a button or a form. Each opens one page, and signs nobody in."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.signing import TimestampSigner
from django.urls import reverse


@dataclass(frozen=True)
class SignedLink:
    route: str  # It is also the salt, so a token opens no other kind of page.
    lasts: timedelta

    @property
    def signer(self) -> TimestampSigner:
        return TimestampSigner(salt=self.route, sep=".")

    def to(self, pk: UUID) -> str:
        """It is made as its message is sent, so a draft or a held message uses up none of its time."""
        return settings.SUPPORT_PUBLIC_URL + reverse(self.route, args=[self.signer.sign(pk.hex)])

    def read(self, token: str) -> UUID:
        """Raises `BadSignature`, or its subclass `SignatureExpired`."""
        return UUID(self.signer.unsign(token, max_age=self.lasts))


PROPOSAL_LINK = SignedLink("proposal-link", timedelta(days=1))
# These two name a visitor's conversation.
SIGN_IN_LINK = SignedLink("sign-in-link", timedelta(minutes=30))
ACCOUNT_LINK = SignedLink("account-link", timedelta(days=1))
