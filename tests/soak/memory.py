"""The resident memory of the processes that live through the whole run."""

from itertools import pairwise
from statistics import median

import psutil

MOST_GROWTH = 0.05  # In the second half of the messages.
FEWEST_MESSAGES = 2000  # With fewer, threads and caches are still filling then.


class Memory:
    def __init__(self, web, worker):
        children = psutil.Process(web.pid).children()
        self.processes = {f"web {number}": child for number, child in enumerate(children, 1)}
        self.processes["worker"] = psutil.Process(worker.pid)
        self.samples = []

    def sample(self, sent):
        megabytes = {name: process.memory_info().rss / 2**20 for name, process in self.processes.items()}
        self.samples.append((sent, megabytes))

    def describe(self):
        sizes = self.samples[-1][1]
        return ", ".join(
            f"{name} {sizes[name]:.0f} MB and {each.num_fds()} files" for name, each in self.processes.items()
        )

    def between(self, name, start, end):
        """The median, between two shares of the messages. With no sample there, the next one."""
        total = self.samples[-1][0]
        later = [(sent, megabytes[name]) for sent, megabytes in self.samples if sent >= start * total]
        return median([size for sent, size in later if sent <= end * total] or [later[0][1]])

    def series(self, name):
        return [self.between(name, tenth / 10, (tenth + 1) / 10) for tenth in range(10)]

    def can_be_judged(self):
        return self.samples[-1][0] >= FEWEST_MESSAGES

    def growths(self):
        """By the median step, as a leak adds to each, and a module that is loaded late only to one."""
        for name in self.processes if self.can_be_judged() else []:
            second_half = self.series(name)[4:]
            steps = [after - before for before, after in pairwise(second_half)]
            if median(steps) * len(steps) > second_half[0] * MOST_GROWTH:
                yield f"{name} grew from {second_half[0]:.0f} to {second_half[-1]:.0f} MB"
