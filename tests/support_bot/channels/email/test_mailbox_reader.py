from contextlib import contextmanager, nullcontext
from unittest.mock import Mock

from support_bot.channels.email import mailbox


def test_one_login_serves_many_looks_and_each_failure_doubles_the_wait_for_the_next(monkeypatch, settings):
    settings.SUPPORT_MAILBOX_URL = "imaps://me:pw@mail.example"
    clock, logins, read = Mock(), [], Mock()
    monkeypatch.setattr(mailbox, "time", clock)
    monkeypatch.setattr(mailbox, "connected", lambda url: logins.append(clock.monotonic()) or nullcontext(Mock()))
    monkeypatch.setattr(mailbox, "read_new_mail", read)
    reader = mailbox.MailboxReader()
    for second in range(0, 120, 5):
        clock.monotonic.return_value = second
        read.side_effect = OSError("Gone") if 20 <= second <= 40 or second == 100 else None
        reader.look()
    assert logins == [0, 25, 35, 55, 105]


def test_a_changed_mailbox_is_logged_in_to_at_once_and_a_removed_one_is_left(monkeypatch, settings):
    events = []

    @contextmanager
    def connected(url):
        events.append(f"in {url}")
        if url == "wrong":
            raise OSError("Refused")
        yield Mock()
        events.append(f"out {url}")

    monkeypatch.setattr(mailbox, "connected", connected)
    monkeypatch.setattr(mailbox, "read_new_mail", Mock())
    reader = mailbox.MailboxReader()
    for url in ["wrong", "wrong", "first", "first", "second", ""]:
        settings.SUPPORT_MAILBOX_URL = url
        assert reader.is_needed()
        reader.look()
    assert events == ["in wrong", "in first", "out first", "in second", "out second"]
    assert not reader.is_needed()
