"""What trials may still spend."""

import multiprocessing
import signal
from typing import ClassVar, Protocol

import django

# A fresh process reads the settings anew, which is what gives it its own database.
SPAWN = multiprocessing.get_context("spawn")


class Budget(Protocol):
    @property
    def is_spent(self) -> bool:
        """Whether to stop before the next message."""

    def spend(self, cost: float) -> None: ...


class SharedBudget:
    """One figure for all the processes of `evaluate`."""

    of_this_process: ClassVar["SharedBudget"]

    def __init__(self, cap: float) -> None:
        self.left = SPAWN.Value("d", cap)

    @property
    def is_spent(self) -> bool:
        return bool(self.left.value <= 0)

    def spend(self, cost: float) -> None:
        with self.left.get_lock():
            self.left.value -= cost

    def end(self) -> None:
        self.left.value = 0

    def start_process(self) -> None:
        # Ctrl-C reaches the command too, which ends the budget. Results that were paid for are then kept.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        SharedBudget.of_this_process = self
        django.setup()
