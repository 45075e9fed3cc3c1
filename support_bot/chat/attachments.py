"""Photos and PDFs: storing an upload, sending it with a message, and deleting it."""

import re
import threading
from collections.abc import Sequence
from datetime import timedelta
from typing import IO, cast
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import Refused
from support_bot.lib.confinement import TooCostly
from support_bot.lib.images import MAX_MEGAPIXELS, MAX_SIDE, NotAnImage, TooManyPixels, clean_image
from support_bot.limits import count
from support_bot.models import Attachment, Conversation, Identity, Turn
from support_bot.models.attachments import AttachmentData

MAX_MEGABYTES = 10  # Of a million bytes, which leaves room for the form within a body of 10 MiB.
MAX_IN_A_MESSAGE = 5
UPLOADS_PER_MINUTE = 20
UPLOADS_PER_DAY = {"visitor": 30, "customer": 100, "staff": 1000}
UNSENT_KEPT_FOR = timedelta(days=1)
SUFFIXES = {"image/jpeg": "jpg", "image/png": "png", "image/webp": "webp", "application/pdf": "pdf"}
PDF_HEADER = re.compile(rb"%PDF-\d\.\d")
# A decoded photo can take some hundred megabytes.
DECODERS = threading.BoundedSemaphore(2)


class FileTooLarge(Refused):
    def __init__(self) -> None:
        super().__init__(_("A file can be at most %(size)d MB.") % {"size": MAX_MEGABYTES})


def store_upload(conversation: Conversation, upload: UploadedFile | None, *, sender: Identity) -> Attachment:
    """Call it outside a transaction: decoding is slow, and the storage may be far away."""
    if upload is None:
        raise Refused(_("Send the file in a form field named “file”."))
    if (upload.size or 0) > MAX_MEGABYTES * 10**6:
        raise FileTooLarge
    count("uploads", sender, limit=UPLOADS_PER_MINUTE, seconds=60)
    count("uploads in a day", sender, limit=UPLOADS_PER_DAY[sender.kind], seconds=24 * 3600)
    release_connection()
    content_type, content, small_jpeg = contents_of(cast(IO[bytes], upload))
    suffix = SUFFIXES[content_type]
    attachment = Attachment(
        conversation=conversation, name=shown_name(upload.name or "", suffix), content_type=content_type
    )
    attachment.file.save(f"{attachment.pk.hex}.{suffix}", ContentFile(content), save=False)
    try:
        if attachment.is_photo:
            default_storage.save(attachment.small_copy, ContentFile(small_jpeg))
        with transaction.atomic():
            conversation.lock()  # It may have been erased meanwhile.
            attachment.save(force_insert=True)
    except Exception:
        attachment.delete_files()
        raise
    return attachment


def contents_of(file: IO[bytes]) -> tuple[str, bytes, bytes]:
    """The kind, what to store, and a photo's small copy. Only the bytes count, never a name or a declared type."""
    file.seek(0)
    content = file.read()
    if PDF_HEADER.match(content):
        return "application/pdf", content, b""
    try:
        with DECODERS:
            return clean_image(content)
    except TooManyPixels:
        message = _("A photo can have at most %(count)d megapixels, and %(side)d pixels on a side.")
        raise Refused(message % {"count": MAX_MEGAPIXELS, "side": MAX_SIDE}) from None
    except TooCostly:
        raise Refused(_("This photo is too complex to open. Please send a screenshot of it.")) from None
    except NotAnImage:
        raise Refused(_("We take only JPEG, PNG, WebP, HEIC and PDF files, and cannot read this as one.")) from None


def shown_name(name: str, suffix: str) -> str:
    """It ends in what the file really is, so that no download can pass for a program or a page."""
    stem = "".join(filter(str.isprintable, name.rpartition(".")[0] or name)).strip(". ")
    return f"{stem[:100] or 'file'}.{suffix}"


def describe_uploads(conversation: Conversation, ids: Sequence[UUID]) -> list[AttachmentData]:
    """The first half of sending files. It asks the storage, so it comes before any lock."""
    wanted = list(dict.fromkeys(ids))
    if len(wanted) > MAX_IN_A_MESSAGE:
        raise Refused(_("A message can have at most %(count)d files.") % {"count": MAX_IN_A_MESSAGE})
    found = conversation.attachments.in_bulk(wanted)
    try:
        return [as_data(found[pk]) for pk in wanted]
    except (KeyError, FileNotFoundError):
        raise Refused(_("A file is no longer here. Remove it and add it again.")) from None


def attach(turn: Turn) -> None:
    """The second half, in the transaction that stores the turn: each file goes with one message only."""
    ids = [file["id"] for file in turn.attachments or []]
    if ids and Attachment.objects.filter(pk__in=ids, turn=None).update(turn=turn) < len(ids):
        raise Refused(_("A file has already been sent with another message."))


def as_data(attachment: Attachment) -> AttachmentData:
    return {
        "id": str(attachment.pk),
        "name": attachment.name,
        "content_type": attachment.content_type,
        "size": attachment.file.size,
    }


def text_with_file_names(turn: Turn) -> str:
    """For where files cannot be shown: an e-mail or a spreadsheet."""
    return "\n".join(filter(None, [turn.text, *(f"[{file['name']}]" for file in turn.attachments or [])]))


def forget_unsent_uploads() -> None:
    old = Attachment.objects.filter(turn=None, created_at__lt=timezone.now() - UNSENT_KEPT_FOR)
    with transaction.atomic():
        Attachment.objects.filter(pk__in=list(old.select_for_update().values_list("pk", flat=True)[:5000])).delete()
