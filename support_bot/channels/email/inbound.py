"""What becomes of a mail, whether the mailbox was read or a provider posted it."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace

from django.conf import settings
from django.db import IntegrityError
from django.utils import translation
from django.utils.translation import gettext as _

from orders.common.errors import NotFound
from support_bot.channels.base import CHANNELS, Incoming
from support_bot.channels.email import mime
from support_bot.channels.email.bounces import Bounce
from support_bot.channels.email.mime import Unreadable
from support_bot.channels.email.origins import Origin, may_be_a_persons, origin_of
from support_bot.channels.email.parsing import Mail, parse
from support_bot.channels.email.quoted_secrets import all_text_of, quotes_a_password_link, spend_secrets_in
from support_bot.channels.email.readings import CutShortTooOften, counted_reading
from support_bot.channels.email.remarks import with_remarks_apart
from support_bot.channels.email.robots import may_be_a_form
from support_bot.channels.email.senders import copied_in, sender_of
from support_bot.channels.email.threads import external_id_in, in_its_thread
from support_bot.channels.email.words import own_words, why_unread
from support_bot.channels.receiving import receive, set_aside
from support_bot.channels.sending import report_failure
from support_bot.chat.staff_mail import is_about_a_mail_to_staff
from support_bot.mail import OUR_ID_HEADER
from support_bot.models import EMAIL, ChannelMessage

Status = ChannelMessage.Status
OUR_ID = re.compile(rf"{OUR_ID_HEADER}:\s*([0-9a-f]{{32}})".encode(), re.IGNORECASE)


def take_in(raw: bytes) -> None:
    """Once it returns, the mail is stored. It is safe to repeat. Call it outside a transaction."""
    with translation.override(settings.LANGUAGE_CODE):  # Staff read the reasons.
        try:
            with counted_reading(raw):
                read_and_store(raw)
        except CutShortTooOften:
            keep_unreadable(raw, _("Reading the mail was cut short twice, so it is not tried again."))


def read_and_store(raw: bytes) -> None:
    text = all_text_of(raw)
    spend_secrets_in(text)
    if quotes_a_password_link(text):
        keep_unreadable(raw, _("It quotes a link that sets a colleague's password, so it is not kept."), is_whole=False)
        return
    try:
        mail = parse(raw)
    except Unreadable as error:
        keep_unreadable(raw, str(error))
        return
    ours = returned_in(mail, mail.bounce) if mail.bounce else None
    origin = origin_of(mail)
    if mail.bounce and ours:
        if ours.status != Status.FAILED:
            report_failure(ours, came_back(mail.bounce))
    elif mail.bounce or origin.robot:
        keep_robots(mail, origin)
    elif is_about_a_mail_to_staff(mail.subject):
        reason = _("It replies to an e-mail to staff, so no customer has been sent it.")
        set_aside(CHANNELS[EMAIL], incoming_of(mail, Origin(writer=mail.sender)), reason)
    else:
        try:
            receive_mail(mail, origin)
        except (NotFound, IntegrityError):
            # Its sender was erased meanwhile, so it is now a stranger's. Read again, as its files have been used up.
            receive_mail(parse(raw), origin)


def receive_mail(mail: Mail, origin: Origin) -> None:
    receive(CHANNELS[EMAIL], in_its_thread(with_remarks_apart(incoming_of(mail, origin), mail)))


def came_back(bounce: Bounce) -> str:
    return _("The mail came back: %(reason)s") % {"reason": bounce.reason}


def keep_robots(mail: Mail, origin: Origin) -> None:
    incoming = with_remarks_apart(incoming_of(mail, origin), mail)
    # A bounce may name several people, and a mail of ours may hold a sign-in code or a colleague's password link.
    kept = replace(incoming, original=b"" if mail.bounce or OUR_ID.search(mail.raw) else mail.raw)
    if mail.bounce:
        # Filed under the person whom it names, so that erasure finds it.
        sender, reason = mail.bounce.recipient or mail.sender, came_back(mail.bounce)
        kept = replace(kept, sender=sender, details={"robot": reason, "bounce": mail.bounce.ids})
    elif may_be_a_form(mail.message) and origin.robot == mail.robot and OUR_ID_HEADER not in mail.message:
        reason = _("It may come from a contact form. %(reason)s") % {"reason": mail.robot}
    elif origin.robot == mail.robot and may_be_a_persons(mail):
        reason = _("A person may have written it. %(reason)s") % {"reason": mail.robot}
    else:
        reason, kept = origin.robot, replace(kept, details=kept.details | {"robot": origin.robot})
    set_aside(CHANNELS[EMAIL], kept, reason)


def keep_unreadable(raw: bytes, reason: str, *, name: str = "", is_whole: bool = True) -> None:
    """With its sender and subject if those can be read, so that staff can find it, and erasure too."""
    unread = Incoming(id=name or hashlib.sha256(raw).hexdigest(), sender="", text="", original=raw if is_whole else b"")
    with suppress(*mime.MALFORMED):
        message = mime.read_headers(raw)
        unread = replace(unread, sender=sender_of(message).address, subject=mime.header(message, "Subject"))
    set_aside(CHANNELS[EMAIL], unread, reason)


def incoming_of(mail: Mail, origin: Origin) -> Incoming:
    about: dict[str, str | list[str]] = {"via": origin.via, "named": origin.named, "doubt": origin.doubt}
    details = {"references": mail.references, "cc": copied_in(mail.message, besides=origin.writer)}
    return Incoming(
        id=mail.id,
        sender=origin.writer,
        text=own_words(mail),
        subject=mail.subject,
        files=mail.files,
        original=mail.raw,
        for_staff=origin.doubt or why_unread(mail),
        details={name: value for name, value in about.items() if value} | details,
    )


def returned_in(mail: Mail, bounce: Bounce) -> ChannelMessage | None:
    """Our IDs cannot be guessed, so only someone who was sent a mail can say that it failed."""
    ids = [*map(external_id_in, bounce.ids), *(found.decode() for found in OUR_ID.findall(mail.raw)[:1])]
    gone_out = ChannelMessage.objects.filter(channel=EMAIL, status__in=[Status.QUEUED, Status.SENT, Status.FAILED])
    return gone_out.filter(external_id__in=ids).first()
