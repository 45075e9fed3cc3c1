from contextlib import nullcontext
from unittest.mock import Mock

from support_bot.channels.email import mailbox


def test_one_login_serves_many_looks_and_each_failure_doubles_the_wait_for_the_next(monkeypatch):
    clock, logins, read = Mock(), [], Mock()
    monkeypatch.setattr(mailbox, "time", clock)
    monkeypatch.setattr(mailbox, "connected", lambda: logins.append(clock.monotonic()) or nullcontext(Mock()))
    monkeypatch.setattr(mailbox, "read_new_mail", read)
    reader = mailbox.MailboxReader()
    for second in range(0, 120, 5):
        clock.monotonic.return_value = second
        read.side_effect = OSError("Gone") if 20 <= second <= 40 or second == 100 else None
        reader.look()
    assert logins == [0, 25, 35, 55, 105]
