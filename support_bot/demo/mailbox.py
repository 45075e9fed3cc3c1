"""Plays the customers' own mail service. It keeps what they write and what the shop sends, as files."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from django.conf import settings
from django.core import mail
from django.core.mail.backends import console

from support_bot.channels.email.inbound import take_in

LATEST = 200


@dataclass(frozen=True)
class Letter:
    number: int  # When it was kept, in nanoseconds.
    message: EmailMessage

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.number / 1e9, UTC)

    @property
    def ids(self) -> list[str]:
        """Those of its thread, from the first letter to itself."""
        return [*self.message.get("References", "").split(), self.message["Message-ID"].strip()]

    @property
    def text(self) -> str:
        body = self.message.get_body(["plain"])
        return body.get_content() if body else ""

    @property
    def html(self) -> str:
        body = self.message.get_body(["html"])
        return body.get_content() if body else ""

    @property
    def file_names(self) -> list[str | None]:
        return [part.get_filename() for part in self.message.iter_attachments()]


class Backend(console.EmailBackend):
    """Prints each of the shop's mails, and delivers it here."""

    def send_messages(self, email_messages: Sequence[mail.EmailMessage]) -> int:
        for each in email_messages:
            keep(each.message().as_bytes())
        return super().send_messages(email_messages)


def folder() -> Path:
    return settings.DATA_DIR / "demo-mail"


def keep(raw: bytes) -> None:
    """Renamed into place, so that the page never reads half a letter."""
    folder().mkdir(parents=True, exist_ok=True)
    unfinished = folder() / str(time.time_ns())
    unfinished.write_bytes(raw)
    unfinished.rename(unfinished.with_suffix(".eml"))


def letter_numbered(number: int) -> Letter:
    return Letter(number, message_from_bytes((folder() / f"{number}.eml").read_bytes(), policy=policy.default))


def threads_of(address: str) -> list[list[Letter]]:
    """The thread with the latest letter comes first."""
    threads: dict[str, list[Letter]] = {}
    for path in sorted(folder().glob("*.eml"))[-LATEST:]:
        letter = letter_numbered(int(path.stem))
        if address in (letter.message["From"], letter.message["To"]):
            threads.setdefault(letter.ids[0], []).append(letter)
    return sorted(threads.values(), key=lambda thread: -thread[-1].number)


def write(*, sender: str, subject: str, text: str, references: Sequence[str] = ()) -> None:
    """The shop takes it in as it would any mail."""
    message = EmailMessage(policy.default.clone(max_line_length=998))  # Folding would garble a long ID.
    message["From"], message["To"], message["Subject"] = sender, settings.DEFAULT_FROM_EMAIL, subject
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain="example.com")
    if references:
        message["In-Reply-To"], message["References"] = references[-1], " ".join(references)
    message.set_content(text)
    raw = message.as_bytes()
    keep(raw)
    take_in(raw)
