"""What all our e-mail has in common."""

from email.utils import formataddr, parseaddr
from uuid import uuid4

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.encoding import punycode
from django.utils.functional import Promise

from orders.common.database import release_connection
from orders.common.mail import can_mail as can_mail

# About eight and a half hours in all.
BACKOFF_SECONDS = [60 * 2**tries for tries in range(9)]
# A bounce quotes this header, even where a server has replaced our Message-ID.
OUR_ID_HEADER = "X-Support-Id"


def can_receive_mail() -> bool:
    return bool(settings.SUPPORT_MAILBOX_URL or settings.SUPPORT_INBOUND_MAIL_KEY)


def mail(subject: Promise | str, paragraphs: list[str], addresses: list[str]) -> None:
    headers = headers_for(uuid4().hex) | {"Auto-Submitted": "auto-generated"}
    message = EmailMessage(with_shop_name(subject), "\n\n".join(paragraphs), to=addresses, headers=headers)
    release_connection()
    message.send()


def with_shop_name(subject: Promise | str) -> str:
    return f"[{settings.SUPPORT_SHOP_NAME}] {subject}"


def headers_for(external_id: str) -> dict[str, str]:
    """What every mail of ours bears. The last header keeps auto-replies away, and stops us answering ourselves."""
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    return {
        "From": formataddr((name or settings.SUPPORT_SHOP_NAME, f"{address.rpartition('@')[0]}@{shop_domain()}")),
        "Message-ID": f"<{external_id}@{shop_domain()}>",
        OUR_ID_HEADER: external_id,
        "X-Auto-Response-Suppress": "All",
    }


def shop_domain() -> str:
    return punycode(parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2])
