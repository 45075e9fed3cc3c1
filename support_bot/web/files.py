"""Hands a stored file to someone whose right to it has been checked."""

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import NotFound
from support_bot.models import Attachment


def file_response(attachment: Attachment | None, *, small: bool) -> FileResponse:
    if attachment is None:
        raise NotFound(_("There is no such file."))
    small = small and attachment.is_photo
    release_connection()
    try:
        file = default_storage.open(attachment.small_copy if small else str(attachment.file))
    except FileNotFoundError:
        raise NotFound(_("There is no such file.")) from None
    return FileResponse(
        file,
        content_type="image/jpeg" if small else attachment.content_type,
        filename=attachment.name,
        as_attachment=not attachment.is_photo,  # A PDF is kept as it came, and can hold scripts.
        headers={"Cache-Control": "private, no-store"},
    )
