"""What becomes of a mail, whether the mailbox was read or a provider posted it."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from support_bot.channels.base import CHANNELS, Incoming
from support_bot.channels.email import mime
from support_bot.channels.email.mime import Unreadable
from support_bot.channels.email.parsing import Mail, parse
from support_bot.channels.email.robots import Bounce
from support_bot.channels.email.threads import external_id_in
from support_bot.channels.receiving import receive, set_aside
from support_bot.channels.sending import report_failure
from support_bot.desk.notifications import EMAIL, OUR_ID_HEADER
from support_bot.models import ChannelMessage

Status = ChannelMessage.Status
OUR_ID = re.compile(rf"{OUR_ID_HEADER}:\s*([0-9a-f]{{32}})".encode(), re.IGNORECASE)


def take_in(raw: bytes) -> None:
    """Once it returns, the mail is stored. It is safe to repeat. Call it outside a transaction."""
    channel = CHANNELS[EMAIL]
    with translation.override(settings.LANGUAGE_CODE):  # Staff read the reasons.
        try:
            mail = parse(raw)
        except Unreadable as reason:
            keep_unreadable(raw, str(reason))
            return
        if mail.bounce and (ours := returned_in(mail, mail.bounce)):
            if ours.status != Status.FAILED:
                report_failure(ours, _("The mail came back: %(reason)s") % {"reason": mail.bounce.reason})
        elif robot := mail.robot or (_("It reports on a delivery.") if mail.bounce else ""):
            # A mail of ours that comes back may hold a sign-in code or a colleague's password link.
            original = b"" if OUR_ID.search(raw) else raw
            set_aside(channel, replace(incoming_of(mail), original=original, details={"robot": robot}), robot)
        else:
            receive(channel, incoming_of(mail))


def keep_unreadable(raw: bytes, reason: str) -> None:
    """With its sender and subject if those can be read, so that staff can find it, and erasure too."""
    unread = Incoming(id=hashlib.sha256(raw).hexdigest(), sender="", text="", original=raw)
    with suppress(Unreadable, *mime.MALFORMED):
        message = mime.read_message(raw)
        unread = replace(unread, sender=mime.sender_of(message).address, subject=mime.header(message, "Subject"))
    set_aside(CHANNELS[EMAIL], unread, reason)


def incoming_of(mail: Mail) -> Incoming:
    return Incoming(
        id=mail.id,
        sender=mail.sender,
        text=mail.text,
        subject=mail.subject,
        files=mail.files,
        original=mail.raw,
        details={"references": mail.references},
    )


def returned_in(mail: Mail, bounce: Bounce) -> ChannelMessage | None:
    """Our IDs cannot be guessed, so only someone who was sent a mail can say that it failed."""
    ids = [*map(external_id_in, bounce.ids), *(found.decode() for found in OUR_ID.findall(mail.raw)[:1])]
    gone_out = ChannelMessage.objects.filter(channel=EMAIL, status__in=[Status.QUEUED, Status.SENT, Status.FAILED])
    return gone_out.filter(external_id__in=ids).first()
