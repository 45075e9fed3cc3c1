"""A data folder that cannot be written to."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from config.environment import require_writable
from support_bot.models import Attachment, ChannelMessage, Turn
from support_bot.ops import diagnosis, health
from tests.support_bot.channels.email.letters import KEY, letter
from tests.support_bot.chat.test_attachments import PDF, upload


@pytest.fixture
def unwritable(settings, tmp_path):
    """Under a file, since permissions do not stop root."""
    (tmp_path / "file").touch()
    settings.MEDIA_ROOT = tmp_path / "file" / "data"
    return settings.MEDIA_ROOT


def test_readyz_and_doctor_say_so(shop, client, unwritable):
    health.beat()
    response = client.get("/readyz")
    assert (response.status_code, response.json()["storage"]) == (503, False)
    [error] = [finding for finding in diagnosis.try_infrastructure() if finding.level == "error"]
    assert str(unwritable) in error.text and "SUPPORT_DATA_DIR" in error.advice


def test_the_probe_leaves_nothing_behind(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    health.probe_storage()
    assert not list(tmp_path.iterdir())


def test_an_upload_is_told_why_and_only_the_log_names_the_folder(chat, unwritable, caplog):
    response = upload(chat, PDF)
    assert response.status_code == 503 and "storage cannot be written to" in response.json()["detail"]
    assert str(unwritable) in caplog.text and str(unwritable) not in response.text
    assert not Attachment.objects.exists()


def test_a_mail_is_refused_whole_and_taken_in_once_the_folder_is_back(shop, client, settings, unwritable):
    settings.SUPPORT_INBOUND_MAIL_KEY, raw = KEY, bytes(letter("Hello"))

    def post():
        key = {"Authorization": f"Bearer {KEY}"}
        return client.post("/api/v1/channels/email", raw, "message/rfc822", headers=key).status_code

    assert [post(), post(), post()] == [503] * 3 and not ChannelMessage.objects.exists()
    unwritable.parent.unlink()
    assert post() == 200 and "Hello" in Turn.objects.get(author="customer").text


def test_a_process_that_needs_the_folder_to_start_names_it(unwritable):
    with pytest.raises(ImproperlyConfigured, match=r"SUPPORT_DATA_DIR: The folder .*data cannot be written to"):
        require_writable("SUPPORT_DATA_DIR", unwritable)
