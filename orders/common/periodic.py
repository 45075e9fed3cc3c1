"""Work that a worker does by the clock. A job has a thread only while it runs, so one that hangs holds up no other."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from orders.common.database import release_connection

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_TICKS = 0.1


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[], object]
    # From the end of one run to the start of the next, so a job never runs beside itself.
    pause_seconds: float
    # Asked before each run, on the clock's own thread, so it must not wait for anything.
    is_needed: Callable[[], object] = lambda: True


def start_thread(name: str, work: Callable[[], object]) -> None:
    """A daemon, unlike an executor's threads, so that a silent server cannot keep the process from ending."""

    def run() -> None:
        try:
            work()
        except Exception:
            logger.exception("The job “%s” failed.", name)
        finally:
            release_connection()

    threading.Thread(target=run, name=name, daemon=True).start()


class Clock:
    def __init__(self, jobs: Sequence[Job]) -> None:
        # A job is missing from here while it runs.
        self.due_at = dict.fromkeys(jobs, 0.0)

    def keep_ticking(self) -> None:
        while True:
            self.tick()
            time.sleep(SECONDS_BETWEEN_TICKS)

    def tick(self) -> None:
        for job, due_at in self.due_at.copy().items():
            if due_at > time.monotonic():
                continue
            del self.due_at[job]
            try:
                if job.is_needed():
                    start_thread(job.name, partial(self.run, job))
                    continue
            except Exception:
                logger.exception("The job “%s” could not be started.", job.name)
            self.schedule(job)

    def run(self, job: Job) -> None:
        try:
            job.run()
        finally:
            self.schedule(job)

    def schedule(self, job: Job) -> None:
        self.due_at[job] = time.monotonic() + job.pause_seconds
