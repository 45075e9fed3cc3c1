"""What differs from one provider to the other."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    label: str
    # In these two, {tenant} stands for the organisation.
    consent_url: str
    token_url: str
    revoke_url: str  # Empty if an app cannot give up its own grant.
    scope: str
    # What else the consent page is asked.
    options: Mapping[str, str]
    # The only servers that are ever sent a token.
    smtp: str
    imap: str
    # Whether an account can open another's mailbox, by giving that one's address as its user name.
    shares_mailboxes: bool

    @property
    def has_tenants(self) -> bool:
        return "{tenant}" in self.token_url


PROVIDERS = {
    "microsoft": Provider(
        label="Microsoft 365",
        consent_url="https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize",
        token_url="https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token",
        revoke_url="",
        scope="offline_access https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send",
        options={"response_mode": "query"},
        smtp="smtp+tls://smtp.office365.com:587",
        imap="imaps://outlook.office365.com:993",
        shares_mailboxes=True,
    ),
    "google": Provider(
        label="Google Workspace",
        consent_url="https://accounts.google.com/o/oauth2/v2/auth",
        token_url="https://oauth2.googleapis.com/token",
        revoke_url="https://oauth2.googleapis.com/revoke",
        scope="https://mail.google.com/",
        # Without the prompt, only an account's first consent brings a refresh token.
        options={"access_type": "offline", "prompt": "consent"},
        smtp="smtp+ssl://smtp.gmail.com:465",
        imap="imaps://imap.gmail.com:993",
        shares_mailboxes=False,
    ),
}
