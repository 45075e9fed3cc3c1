"""Staff can open any mail's original. So a link or a code of ours is spent once a mail has quoted it."""

import re
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote

from django.db import transaction

from support_bot.channels.email import mime
from support_bot.chat.withdrawing import CAME_BACK, withdraw
from support_bot.models import Conversation, Proposal, SignInCode

# What a mail program puts into a long line that it quotes.
FOLDS = re.compile(r"=\r?\n|[\s>]+")
CODE = re.compile(rf"(?<!\d)\d{{{SignInCode.DIGITS}}}(?!\d)")
PASSWORD_LINK = re.compile(r"/admin/password/[\w-]{1,30}/[0-9a-z]{1,13}-[0-9a-f]{32}")
MAX_CODES_TRIED = 100


def spend_secrets_in(text: str) -> None:
    unfolded = FOLDS.sub("", text)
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
    return bool(PASSWORD_LINK.search(unquote(FOLDS.sub("", text))))


def all_text_of(raw: bytes) -> str:
    """With its quotes and attached mails. Of one that cannot be read, staff are shown the source."""
    with suppress(mime.Unreadable, *mime.MALFORMED):
        parts = [part for part in mime.read_message(raw).walk() if part.get_content_maintype() == "text"]
        if parts:
            return "\n".join(map(mime.text_of, parts))
    return raw.decode("ascii", errors="replace")
