"""Publishes guidance again and again, and checks that each request to the model has the version in force."""

import re
import time
from collections import Counter

# A process learns of a version within a second or two, unless it is frozen or Postgres is away.
SECONDS_TO_SPREAD = 20


class Guidance:
    def __init__(self):
        self.published_at, self.due, self.seen, self.lapses = [], {}, Counter(), []

    def publish(self, stack):
        path = stack.folder / "guidance.md"
        path.write_text(f"Follow edition {len(self.published_at) + 1} of the house rules.")
        stack.manage("import_guidance", path)
        self.published_at.append(time.monotonic())

    def note_sending(self, message):
        spread = sum(at < time.monotonic() - SECONDS_TO_SPREAD for at in self.published_at)
        self.due[message] = max(1, spread)

    def check(self, system, message):
        editions = [int(each) for each in re.findall(r"Follow edition (\d+) of the house rules\.", system)]
        self.seen.update(editions)
        if len(editions) != 1 or editions[0] < self.due[message]:
            self.lapses.append(f"{message} was due edition {self.due[message]}, and had {editions}")
