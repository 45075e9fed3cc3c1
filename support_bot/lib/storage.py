"""The folder that holds attachments and the originals of mails."""

from django.core.files.base import File
from django.core.files.storage import FileSystemStorage


class Unwritable(OSError):
    """The folder is read-only, full or gone. The file is not at fault, so it can be sent again later."""


class DataFolder(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        try:
            return super()._save(name, content)  # type: ignore[misc]
        except OSError as error:
            raise Unwritable(f"{self.location}: {error.strerror or error}") from error
