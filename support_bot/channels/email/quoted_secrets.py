"""Staff can open any mail's original. So a link or a code of ours is spent once a mail has quoted it."""

import re
from contextlib import suppress
from itertools import islice

from django.db import transaction

from support_bot.channels.email import mime
from support_bot.chat.withdrawing import CAME_BACK, withdraw
from support_bot.models import Conversation, EmailChange, Proposal, SignInCode

GAPS = dict.fromkeys(map(ord, " \t\r\n\xa0\u3000>"))
SLASH = "(?:/|%2[Ff])"
CODE = re.compile(rf"(?<!\d)\d{{{SignInCode.DIGITS}}}(?!\d)")
PASSWORD_LINK = re.compile(rf"admin{SLASH}password{SLASH}[\w-]{{1,30}}{SLASH}[0-9a-z]{{1,13}}-[0-9a-f]{{32}}")
MAX_CODES_TRIED = 100


def spend_secrets_in(text: str) -> None:
    unfolded = without_folds(text)
    for change in EmailChange.objects.all():
        if change.pk.hex in unfolded:
            change.delete()
    linked = Proposal.objects.filter(status=Proposal.Status.PENDING, link_sent_at__isnull=False)
    for proposal in linked.only("conversation"):
        if proposal.pk.hex in unfolded:
            with transaction.atomic():
                for locked in Conversation.objects.select_for_update(no_key=True).filter(pk=proposal.conversation_id):
                    withdraw(locked, linked.filter(pk=proposal.pk), CAME_BACK)
    numbers = {found[0] for found in islice(CODE.finditer(text), MAX_CODES_TRIED)}
    for code in SignInCode.objects.exclude(digest=""):
        if any(SignInCode.digest_of(code.pk, number) == code.digest for number in numbers):
            code.delete()


def quotes_a_password_link(text: str) -> bool:
    """Such a link cannot be ended without locking its owner out, so the mail's original must not be kept."""
    return bool(PASSWORD_LINK.search(without_folds(text)))


def without_folds(text: str) -> str:
    """A mail program breaks a long line that it quotes. A pattern would take memory for each gap."""
    return text.replace("=\r\n", "").replace("=\n", "").translate(GAPS)


def all_text_of(raw: bytes) -> str:
    """With its quotes and attached mails. Of one that cannot be read, staff are shown the source."""
    with suppress(mime.Unreadable, *mime.MALFORMED):
        parts = [part for part in mime.read_message(raw).walk() if part.get_content_maintype() == "text"]
        if parts:
            return "\n".join(map(mime.text_of, parts))
    return raw.decode("ascii", errors="replace")
