"""Fitting what came in to what a turn can hold. Nothing is refused whole, as the sender would never learn of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from uuid import uuid4

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from orders.common.errors import Refused, TooFast
from orders.common.text import storable
from support_bot.channels.base import Incoming
from support_bot.channels.email.subjects import OF_A_REPLY
from support_bot.chat.attachments import MAX_IN_A_MESSAGE, as_data, store_upload
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.models import Conversation
from support_bot.models.attachments import AttachmentData

MAX_ADDRESS, MAX_ID, MAX_SUBJECT = 254, 255, 255
MAX_FILES_NAMED, MAX_FILE_NAME = 20, 100
# Each photo has a cap of its own, which the hundreds that fit in a mail would multiply while other mail waits.
SECONDS_FOR_ALL_FILES = 30


def made_storable(incoming: Incoming) -> Incoming:
    text = storable(incoming.text).strip()
    subject = " ".join(storable(incoming.subject).split())[:MAX_SUBJECT]
    return replace(
        incoming,
        id=storable_id(incoming.id),
        sender=storable(incoming.sender)[:MAX_ADDRESS],
        text=text,
        subject=subject,
        # A text that may be cut stays whole for staff.
        original=incoming.original or (text.encode() if len(headed(subject, text)) > MAX_MESSAGE_LENGTH else b""),
        details={
            name: storable(value) if isinstance(value, str) else list(map(storable, value))
            for name, value in incoming.details.items()
        },
    )


def storable_id(external_id: str) -> str:
    """Two that differ stay different, or the second message would be taken for a repeat."""
    if len(external_id) > MAX_ID or storable(external_id) != external_id:
        return sha256(ascii(external_id).encode()).hexdigest()
    return external_id or uuid4().hex


def headed(subject: str, text: str) -> str:
    return text if text.startswith(subject) else f"{subject}\n\n{text}".strip()


def text_of(incoming: Incoming, *, is_first: bool) -> str:
    """People often put the order number, or the whole question, in the subject. Replies only repeat it."""
    subject_counts = is_first or not (incoming.text or OF_A_REPLY.match(incoming.subject))
    text = headed(incoming.subject, incoming.text) if subject_counts else incoming.text
    if len(text) > MAX_MESSAGE_LENGTH:
        mark = "\n" + _("[The rest is cut off. Staff can open the whole message.]")
        return text[: MAX_MESSAGE_LENGTH - len(mark)] + mark
    return text


@dataclass
class Files:
    stored: list[AttachmentData] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # A sentence for each.
    came_too_fast: bool = False

    def leave_out(self, upload: UploadedFile, reason: object) -> None:
        name = "".join(filter(str.isprintable, upload.name or ""))[-MAX_FILE_NAME:]
        self.left_out.append(_("The file “%(name)s” was left out. %(reason)s") % {"name": name, "reason": reason})

    def notice(self) -> str:
        lines = self.left_out[:MAX_FILES_NAMED]
        more = len(self.left_out) - len(lines)
        if more:
            lines.append(_("Further files left out: %(count)d.") % {"count": more})
        return "\n".join(lines)


def store_files(conversation: Conversation, uploads: Sequence[UploadedFile]) -> Files:
    files = Files()
    deadline = time.monotonic() + SECONDS_FOR_ALL_FILES
    for upload in uploads:
        if len(files.stored) == MAX_IN_A_MESSAGE:
            files.leave_out(upload, _("A message can have at most %(count)d files.") % {"count": MAX_IN_A_MESSAGE})
            continue
        if time.monotonic() > deadline:
            files.leave_out(upload, _("The files before it took too long to open. Please send it by itself."))
            continue
        try:
            files.stored.append(as_data(store_upload(conversation, upload, sender=conversation.identity)))
        except Refused as refusal:
            files.leave_out(upload, refusal)
        except TooFast:
            files.leave_out(upload, _("This sender has sent too many files in a short time."))
            files.came_too_fast = True
    return files
