import pytest
from django.db import connection

from orders import outbox
from orders.models import Delivery
from orders.outbox import holding, threads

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


@pytest.fixture
def sent():
    return []


@pytest.fixture
def queue(monkeypatch, sent):
    """A kind that goes in order."""
    kind = outbox.Kind("queue", "Queue", lambda delivery: sent.append(delivery.body), [1], in_order=True)
    monkeypatch.setitem(outbox.KINDS, kind.name, kind)
    return kind


def drain(started):
    threads.Senders().send_due()
    while started:
        started.pop(0)()


def block(queue, count):
    """Entries behind one that was given up, which is returned."""
    for number in range(count + 1):
        queue.add(subject="stuck", body=str(number), delay=-2)
    given_up = Delivery.objects.filter(subject="stuck", body="0")
    given_up.update(status="failed")
    return given_up


def test_one_subjects_backlog_drains_in_order_without_waiting_for_the_clock(started, queue, sent):
    for body in "abcde":
        queue.add(subject="one", body=body, delay=-1)
    drain(started)
    assert sent == list("abcde")


def test_a_kind_with_nothing_due_or_no_sender_hides_no_other(started, queue, sent, monkeypatch):
    add(monkeypatch, "pigeon", 1)
    Delivery.objects.update(due_at="2999-01-01T00:00Z")
    Delivery.objects.create(kind="of a plug-in that is gone")
    queue.add(subject="one", body="a", delay=-1)
    drain(started)
    assert sent == ["a"]


@pytest.mark.parametrize(("action", "expected"), [(outbox.skip, "123"), (outbox.send_again, "0123")])
def test_blocked_entries_let_others_pass_and_go_once_staff_have_acted(started, queue, sent, action, expected):
    given_up = block(queue, 3)
    queue.add(subject="free", body="free", delay=-1)
    drain(started)
    assert sent == ["free"]
    action(given_up)
    drain(started)
    assert sent == ["free", *expected]


def test_held_entries_go_when_the_one_ahead_has_vanished(started, queue, sent):
    given_up = block(queue, 2)
    drain(started)
    given_up.delete()
    holding.release_unblocked()
    drain(started)
    assert sent == ["1", "2"]


def test_an_entry_is_not_held_for_one_that_went_while_it_was_being_marked(started, queue, sent, monkeypatch):
    given_up = block(queue, 1)

    def found_just_before_it_went(ids, size):
        found = list(ids)
        given_up.update(status="delivered")
        return [found]

    monkeypatch.setattr(holding, "batched", found_just_before_it_went)
    drain(started)
    assert sent == ["1"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite counts its steps.")
@pytest.mark.parametrize("backlog", [{}, {"subject": "stuck"}, {"due_at": "2999-01-01T00:00Z"}])
def test_an_entry_takes_no_more_work_behind_ten_times_the_backlog(started, queue, sent, backlog):
    def steps_behind(size):
        Delivery.objects.all().delete()
        block(queue, 0)
        Delivery.objects.bulk_create(Delivery(**{"kind": "queue", "subject": n} | backlog) for n in range(size))
        queue.add(subject="free", delay=-1)
        senders, steps = threads.Senders(), []
        senders.send_due()
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        started[0]()
        senders.send_due()
        connection.connection.set_progress_handler(None, 1)
        started.clear()
        return len(steps)

    assert steps_behind(300) <= 1.1 * steps_behind(30)
    assert len(sent) == 2
