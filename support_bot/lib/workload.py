"""How busy this process is, so that work which can wait lets the rest go first.

A thread hands its database connection back before it waits for anything else. So those that hold one are those that
want the processor.
"""

import threading

BUSY_FROM = 3  # One or two may be long jobs, such as an import, and they hold nobody up.
MAX_SECONDS = 2


class Workload:
    def __init__(self) -> None:
        self.at_work = 0
        self.lull = threading.Condition()

    def add(self, threads: int) -> None:
        with self.lull:
            self.at_work += threads
            if self.is_calm():
                self.lull.notify()

    def is_calm(self) -> bool:
        return self.at_work < BUSY_FROM

    def give_way(self) -> None:
        """Wait for a lull, and not at all if there is one. Those who wait go on one by one, for as long as it lasts."""
        with self.lull:
            if self.lull.wait_for(self.is_calm, MAX_SECONDS):
                self.lull.notify()


workload = Workload()
