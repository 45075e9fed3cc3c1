import pytest

from orders import outbox
from orders.models import Delivery
from orders.outbox import threads

pytestmark = pytest.mark.django_db


@pytest.fixture
def started(monkeypatch, settings):
    """The work of each thread that was started. It hangs until the test runs it."""
    settings.SUPPORT_OUTBOX_THREADS = 2
    works = []
    monkeypatch.setattr(threads, "start_thread", lambda name, work: works.append(work))
    return works


def add(monkeypatch, name, count):
    kind = outbox.Kind(name, name, lambda delivery: None, [1])
    monkeypatch.setitem(outbox.KINDS, name, kind)
    for number in range(count):
        kind.add(subject=str(number), delay=-1)


def test_an_empty_outbox_has_no_threads(started):
    threads.Senders().send_due()
    assert not started


def test_a_kind_that_hangs_uses_up_only_its_own_threads(started, monkeypatch):
    senders = threads.Senders()
    add(monkeypatch, "snail", 5)
    senders.send_due()
    Delivery.objects.filter(subject__in=["0", "1"]).update(due_at="2999-01-01T00:00Z")  # As their threads' leases do.
    add(monkeypatch, "pigeon", 1)
    senders.send_due()
    senders.send_due()
    assert [work.args[0] for work in started] == ["snail", "snail", "pigeon"]


def test_a_backlog_drains_without_waiting_for_the_clock(started, monkeypatch):
    add(monkeypatch, "pigeon", 5)
    threads.Senders().send_due()
    for work in started:
        work()
    assert list(Delivery.objects.values_list("status", "attempts")) == 5 * [("delivered", 1)]
