"""Small files that would cost a decoder minutes or gigabytes."""

import struct

import pytest

from support_bot.models import Attachment
from tests.support_bot.chat.test_attachments import picture, upload


def with_more_scans(count):
    jpeg = picture("JPEG", progressive=True)
    return jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xda") : -2] * count + jpeg[-2:]


def repeating_exif(entries, size):
    """Each entry names the same bytes, and each is given a copy of them."""
    table = b"".join(struct.pack("<HHII", tag, 7, size, 8) for tag in range(1000, 1000 + entries))
    return (b"Exif\0\0II*\0" + struct.pack("<IH", 8, entries) + table).ljust(size + 100, b"\0")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: picture(size=(1, 65_001), mode="1"), "65000 pixels on a side"),
        (lambda: picture(size=(65_001, 1), mode="1"), "65000 pixels on a side"),
        (lambda: with_more_scans(50), "too complex"),
    ],
)
def test_it_is_refused_with_the_reason(chat, make, reason):
    response = upload(chat, make())
    assert response.status_code == 400 and reason in response.json()["detail"]
    assert not Attachment.objects.exists()


def test_decoding_has_a_cap_on_memory(chat, monkeypatch):
    monkeypatch.setattr("support_bot.lib.images.MAX_MEMORY_MEGABYTES", 100)
    assert "too complex" in upload(chat, picture(size=(6000, 6000), mode="1")).json()["detail"]
    # Metadata that passes the cap is like any other that is broken.
    assert upload(chat, picture(exif=repeating_exif(3000, 10**6))).status_code == 201


@pytest.mark.parametrize(
    "make", [lambda: picture("JPEG", mode="CMYK", progressive=True), lambda: picture(size=(100, 40_000), mode="L")]
)
def test_a_progressive_photo_and_a_long_screenshot_are_taken(chat, make):
    assert upload(chat, make()).status_code == 201
