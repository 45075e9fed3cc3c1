"""A file is written just before its row and deleted just after, so a crash can leave one that no erasure would find."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from support_bot.models import Attachment, ChannelMessage

# Far longer than any file waits for its row.
GRACE = timedelta(hours=1)


def sweep_orphan_files() -> None:
    if settings.SUPPORT_DEMO:
        return  # Its data folder may be a real shop's too, whose files its own database does not know.
    for folder, names in folders_under("attachments"):
        rows = Attachment.objects.filter(file__startswith=f"{folder}/").only("file").iterator()
        sweep(names - {name for row in rows for name in (str(row.file), row.small_copy)})
    for folder, names in folders_under("originals"):
        originals = ChannelMessage.objects.filter(original__startswith=f"{folder}/")
        sweep(names - set(originals.values_list("original", flat=True)))


def folders_under(folder: str) -> Iterator[tuple[str, set[str]]]:
    """Each folder that holds files, with their full names."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    if files:
        yield folder, {f"{folder}/{name}" for name in files}
    for name in folders:
        yield from folders_under(f"{folder}/{name}")


def sweep(orphans: set[str]) -> None:
    for name in orphans:
        with suppress(FileNotFoundError):  # Another worker may have been first.
            if default_storage.get_modified_time(name) < timezone.now() - GRACE:
                default_storage.delete(name)
