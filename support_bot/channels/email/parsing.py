"""From a mail's bytes to who wrote it, in which thread, and what is new in it."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.utils.translation import gettext as _
from PIL import Image

from orders.errors import Refused
from support_bot.channels.email import mime
from support_bot.channels.email.body import words_of
from support_bot.channels.email.mime import Unreadable
from support_bot.channels.email.quotes import new_words
from support_bot.channels.email.robots import Bounce, bounce_in, may_be_a_form, why_a_robot

MAX_REFERENCES = 20
LOGO_BYTES, LOGO_WIDTH, LOGO_HEIGHT = 50_000, 400, 150
SEALS = {"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"}


@dataclass(frozen=True, kw_only=True)
class Mail:
    id: str  # With its angle brackets, like those in `references`.
    sender: str  # Where an answer goes: Reply-To, else From. Only a robot can have none.
    subject: str
    text: str  # Without quotes and signature.
    references: list[str]  # Oldest first, so the mail that it answers is last.
    files: list[UploadedFile]
    robot: str  # Why it must never be answered, if so.
    may_be_a_form: bool  # Then a person wrote it, even if a robot sent it.
    bounce: Bounce | None
    raw: bytes = field(repr=False)


def parse(raw: bytes) -> Mail:
    try:
        return mail_of(mime.read_message(raw), raw)
    except Refused as error:
        raise Unreadable(str(error)) from error
    except mime.MALFORMED as error:
        raise Unreadable(_("The mail's headers are malformed.")) from error


def mail_of(message: Message, raw: bytes) -> Mail:
    sender = mime.sender_of(message)
    bounce = bounce_in(message)
    robot = why_a_robot(message)
    if not (sender.address or robot):
        raise Unreadable(_("The mail names no valid address to answer."))
    if message.get_content_maintype() == "multipart" and not (message.is_multipart() or robot):
        raise Unreadable(_("The mail's parts cannot be told apart."))
    parents = mime.ids_in(message, "In-Reply-To")
    references = [each for each in mime.ids_in(message, "References") if each not in parents] + parents
    del references[1 : 1 - MAX_REFERENCES]  # Mail programs find the thread by the first.
    subject = mime.header(message, "Subject")
    return Mail(
        id=id_of(message),
        sender=sender.address,
        subject=subject,
        text=new_words(words_of(message), subject=subject, is_reply=bool(references), author=sender),
        references=references,
        files=[as_file(part, message) for part in mime.file_parts(message) if not is_decoration(part)],
        robot=robot,
        may_be_a_form=may_be_a_form(message),
        bounce=bounce,
        raw=raw,
    )


def id_of(message: Message) -> str:
    """A mail without a usable ID gets one from what stays the same when it is delivered twice."""
    if (ids := mime.ids_in(message, "Message-ID")) and re.search(r"\w", ids[0]):
        return ids[0]
    digest = hashlib.sha256(ascii([message[name] for name in ("From", "Date", "Subject", "In-Reply-To")]).encode())
    for part in message.walk():
        digest.update(mime.content_of(part).replace(b"\r\n", b"\n").strip())
    return f"<{digest.hexdigest()}@digest.invalid>"


def is_decoration(part: Message) -> bool:
    """A digital signature, or a logo set into the text. A photo that is pasted there is larger."""
    content = mime.content_of(part)
    if "Content-ID" in part and part.get_content_disposition() != "attachment" and len(content) < LOGO_BYTES:
        with suppress(OSError, ValueError, Image.DecompressionBombError):
            width, height = Image.open(BytesIO(content), formats=["PNG", "JPEG", "GIF"]).size
            return width <= LOGO_WIDTH and height <= LOGO_HEIGHT
    return part.get_content_type() in SEALS


def as_file(part: Message, message: Message) -> UploadedFile:
    return SimpleUploadedFile(mime.file_name(part, message), mime.content_of(part), part.get_content_type())
