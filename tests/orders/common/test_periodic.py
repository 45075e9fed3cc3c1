import threading
from queue import SimpleQueue

from orders.common.periodic import Clock, Job


def tick_and_wait(clock):
    before = set(threading.enumerate())
    clock.tick()
    for thread in set(threading.enumerate()) - before:
        thread.join()


def test_a_job_runs_again_only_after_its_pause():
    runs = []
    clock = Clock([Job("often", lambda: runs.append("often"), 0), Job("hourly", lambda: runs.append("hourly"), 3600)])
    for _ in range(3):
        tick_and_wait(clock)
    assert sorted(runs) == ["hourly", "often", "often", "often"]


def test_a_job_that_hangs_holds_up_no_other_and_never_runs_beside_itself():
    started, released, runs = SimpleQueue(), threading.Event(), []
    clock = Clock(
        [
            Job("hanging", lambda: (started.put(1), released.wait(10)), 0),
            Job("other", lambda: runs.append(1), 0, is_needed=lambda: runs),
        ]
    )
    clock.tick()
    started.get(timeout=10)
    runs.append(1)
    tick_and_wait(clock)
    released.set()
    assert (runs, started.qsize()) == ([1, 1], 0)


def test_a_job_that_fails_or_cannot_start_is_logged_and_tried_again(caplog):
    clock = Clock([Job("failing", lambda: 1 / 0, 0), Job("unsure", print, 0, is_needed=lambda: 1 / 0)])
    for _ in range(2):
        tick_and_wait(clock)
    assert sorted(caplog.messages) == 2 * ["The job “failing” failed."] + 2 * ["The job “unsure” could not be started."]


def test_a_job_runs_only_while_it_is_needed():
    needed, runs = [], []
    clock = Clock([Job("sync", lambda: runs.append(1), 0, is_needed=lambda: needed)])
    tick_and_wait(clock)
    assert not runs
    needed.append(True)
    tick_and_wait(clock)
    assert runs == [1]
