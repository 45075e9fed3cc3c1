"""Small files that would cost a decoder minutes or gigabytes."""

import pytest

from support_bot.models import Attachment
from tests.support_bot.chat.test_attachments import picture, upload


def with_more_scans(count):
    jpeg = picture("JPEG", progressive=True)
    return jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xda") : -2] * count + jpeg[-2:]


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


@pytest.mark.parametrize(
    "make", [lambda: picture("JPEG", mode="CMYK", progressive=True), lambda: picture(size=(100, 40_000), mode="L")]
)
def test_a_progressive_photo_and_a_long_screenshot_are_taken(chat, make):
    assert upload(chat, make()).status_code == 201
