"""Mail that no person wrote: auto-replies, lists, bounces and our own. To answer it could start a loop."""

import re
from dataclasses import dataclass
from email.message import Message
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _
from publicsuffixlist import PublicSuffixList

from support_bot.channels.email.mime import (
    MESSAGE_ID,
    author_of,
    children,
    header,
    ids_in,
    sender_of,
    text_of,
    valid_address,
)

DAEMON = re.compile(r"(mailer-daemon|postmaster)(@|$)", re.I)
NO_REPLY = re.compile(r"(no|do[-_.]?not)[-_.]?reply([-+_.][^@]*)?@")
MARKS = {
    "Auto-Submitted": r"(?!no\b)\S",
    "Return-Path": r"< ?>",
    "Precedence": r"bulk|list|junk|auto.reply",
    "List-Id": "",
    "X-Autoreply": r"(?!no\b)",
    "X-Autorespond": "",
    "X-Auto-Response-Suppress": r".*\b(all|autoreply)\b",
    "Content-Type": "multipart/report",
    "Subject": r"(auto(matic)?[- ]?reply|out of office( autoreply)?|(\w{1,4}邮箱|假期)?自动[回答]复) ?([:：]|$)",
}
PUBLIC_SUFFIXES = PublicSuffixList(only_icann=True)
DELAY = re.compile(r"^(warning|delayed mail|delivery delayed)|\(delay\)|^\w{0,6}延迟", re.I)
QUOTED_ID = re.compile(rf"^Message-ID:\s*({MESSAGE_ID.pattern})", re.I | re.M)


@dataclass(frozen=True, kw_only=True)
class Bounce:
    ids: list[str]  # The Message-ID of the mail that did not arrive.
    recipient: str  # Empty if the report does not say.
    reason: str


def own_addresses() -> set[str]:
    login = unquote(urlsplit(settings.SUPPORT_MAILBOX_URL).username or "")
    return {parseaddr(settings.DEFAULT_FROM_EMAIL)[1].lower(), login.lower()} - {""}


def is_from_a_daemon(message: Message) -> bool:
    return bool(DAEMON.match(parseaddr(message.get("From", ""))[1]))


def takes_replies(address: str) -> bool:
    return bool(address) and not (address in own_addresses() or DAEMON.match(address) or NO_REPLY.match(address))


def why_a_robot(message: Message) -> str:
    sender = sender_of(message).address
    if sender in own_addresses():
        return _("It comes from the shop's own address.")
    if is_from_a_daemon(message) or (sender and not takes_replies(sender)):
        return _("It comes from an address that takes no replies.")
    # Some services put List-Unsubscribe on all that they send.
    for name, pattern in (MARKS if may_be_a_form(message) else MARKS | {"List-Unsubscribe": ""}).items():
        if name in message and re.match(pattern, header(message, name), re.I):
            return _("Its %(name)s header marks it as automatic.") % {"name": name}
    return ""


def may_be_a_form(message: Message) -> bool:
    """A contact form names a stranger in Reply-To, whereas a company names itself."""
    author, sender = author_of(message).address, sender_of(message).address
    is_a_stranger = author in own_addresses() or organisation(sender) != organisation(author)
    return is_a_stranger and takes_replies(sender) and "List-Id" not in message and not is_from_a_daemon(message)


def organisation(address: str) -> str:
    """The name that was registered: shop.co.uk for news@mail.shop.co.uk."""
    return PUBLIC_SUFFIXES.privatesuffix(address.rpartition("@")[2]) or address


def bounce_in(message: Message) -> Bounce | None:
    """A warning that delivery is delayed, or a receipt, is no bounce."""
    is_report = message.get_content_type() == "multipart/report" and "disposition" not in message["Content-Type"]
    if not (is_report or is_from_a_daemon(message) or "X-Failed-Recipients" in message):
        return None
    texts = [text_of(part) for part in message.walk() if part.get_content_maintype() == "text"]
    # Python reads each block of a delivery report as a part with headers only.
    blocks = [part for part in message.walk() if "Final-Recipient" in part or "Action" in part]
    if blocks:
        failed = next((block for block in blocks if header(block, "Action").lower().startswith("fail")), None)
        if failed is None:
            return None
        recipient = header(failed, "Original-Recipient") or header(failed, "Final-Recipient")
        reason = header(failed, "Diagnostic-Code").removeprefix("smtp;") or header(failed, "Status")
    elif DELAY.search(header(message, "Subject")):
        return None
    else:
        recipient, reason = header(message, "X-Failed-Recipients"), header(message, "Subject")
    returned = [mail for part in message.walk() if part.get_content_maintype() == "message" for mail in children(part)]
    ids = [each for mail in returned for each in ids_in(mail, "Message-ID")] or QUOTED_ID.findall("\n".join(texts))
    return Bounce(
        ids=ids[:1] or ids_in(message, "In-Reply-To") or ids_in(message, "References")[-1:],
        recipient=valid_address(recipient.rpartition(";")[2].strip("<> ")),
        reason=reason.strip()[:500],
    )
