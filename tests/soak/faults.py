"""Kills and freezes the stack's processes, one after another."""

import random
import signal
import time
from collections import Counter
from contextlib import suppress
from functools import partial

import psutil

LEASE_SECONDS = 5
FROZEN_SECONDS = LEASE_SECONDS + 2
# Between two faults. Short in the first round, so that a short run soon ends, and then long enough for work to be done.
FIRST_CALM_SECONDS, CALM_SECONDS = (1, 4), (8, 16)


def signal_family(process, how):
    """Postgres puts each child in a process group of its own. The parent stops first, so it starts no more."""
    parent = psutil.Process(process.pid)
    parent.suspend()
    family = [*parent.children(recursive=True), parent]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.send_signal(how)
    return family


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(process):
    family = signal_family(process, signal.SIGKILL)
    process.wait()
    while any(map(is_running, family)):  # Postgres will not start while an old child has its shared memory.
        time.sleep(0.05)


def freeze(process):
    signal_family(process, signal.SIGSTOP)
    time.sleep(FROZEN_SECONDS)
    signal_family(process, signal.SIGCONT)


class Saboteur:
    """The elder worker is frozen but never killed, so that its memory shows what a long life does."""

    def __init__(self, world):
        self.stack, self.dice, self.tally = world.stack, random.Random(world.seed), Counter()
        self.elder = self.stack.start_worker()
        world.wait_for_rows("SELECT 1 FROM orders_shopconnection WHERE synced_at IS NOT NULL")
        self.younger = self.stack.start_worker()
        self.publish = partial(world.guidance.publish, self.stack)
        self.faults = {
            "worker killed": self.kill_worker,
            "worker frozen": lambda: freeze(self.dice.choice([self.elder, self.younger])),
            "worker stopped": self.deploy,
            "Redis killed": self.kill_redis,
            "Redis frozen": lambda: freeze(self.stack.redis),
            "Postgres killed": self.kill_postgres,
            "Postgres frozen": lambda: freeze(self.stack.postgres),
        }

    def strike_until(self, ended, quota):
        """In rounds that each have every fault once, and new guidance in the middle. The first is always finished."""
        while True:
            for place, name in enumerate(self.dice.sample(list(self.faults), len(self.faults))):
                if self.tally.total() < len(self.faults):
                    time.sleep(self.dice.uniform(*FIRST_CALM_SECONDS))
                elif ended.wait(self.dice.uniform(*CALM_SECONDS)):
                    return
                if place == 2:
                    self.publish()
                quota.allow((self.tally.total() + 1) / len(self.faults))
                time.sleep(self.dice.uniform(0.5, 2))
                if self.younger.poll() is not None:  # One that finds Postgres away as it starts gives up.
                    self.younger = self.stack.start_worker()
                self.faults[name]()
                self.tally[name] += 1

    def kill_worker(self):
        kill(self.younger)
        self.younger = self.stack.start_worker()

    def deploy(self):
        self.younger.terminate()
        self.younger = self.stack.start_worker()

    def kill_redis(self):
        kill(self.stack.redis)
        time.sleep(1)
        self.stack.start_redis()

    def kill_postgres(self):
        kill(self.stack.postgres)
        self.stack.start_postgres()
