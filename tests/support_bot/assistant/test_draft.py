from types import SimpleNamespace

import pytest

from support_bot.assistant import draft
from support_bot.chat.runs import Lease
from support_bot.models import Run


@pytest.fixture
def worker(chat, monkeypatch):
    """One reply in a worker whose load the test sets, and whose clock moves only when the reply sleeps."""
    chat.send("Hello there")
    worker = SimpleNamespace(slept=[], replies=set(), threads_at_work=lambda: 0)
    clock = SimpleNamespace(sleep=worker.slept.append, monotonic=lambda: 1000 + sum(worker.slept))
    monkeypatch.setattr(draft, "time", clock)
    monkeypatch.setattr(draft, "HELD", worker.replies)
    monkeypatch.setattr(draft, "connections_in_use", lambda: worker.threads_at_work())
    worker.draft = draft.Draft(Lease.claim(Run.objects.get().pk))
    return worker


def overload(worker):
    worker.replies.update(range(50))
    worker.threads_at_work = lambda: 5


def test_first_words_never_wait(chat, worker):
    overload(worker)
    worker.draft.add(" ")
    worker.draft.add("Here")
    assert (chat.poll()["draft"], worker.slept) == (" Here", [])


def test_a_worker_with_few_replies_never_rests(worker):
    worker.threads_at_work = lambda: 5
    for word in ("Here", " it", " is."):
        worker.draft.add(word)
    assert worker.slept == []


def test_later_words_wait_until_the_other_threads_are_done(worker):
    overload(worker)
    worker.threads_at_work = iter([5, 3, 2, 1]).__next__
    worker.draft.add("Here")
    worker.draft.add(" it is.")
    assert sum(worker.slept) == pytest.approx(0.25 + 3 * 0.05)


def test_a_reply_gives_way_for_two_seconds_in_all_and_loses_no_word(chat, worker):
    overload(worker)
    worker.draft.add("Here")
    worker.draft.add(" it is.")
    assert (sum(worker.slept), chat.poll()["draft"]) == (pytest.approx(0.25 + 2), "Here it is.")
    worker.slept[:] = [10]
    worker.draft.add(" And more.")
    assert (worker.slept[1:], chat.poll()["draft"]) == ([0.25], "Here it is. And more.")
