"""A model that fails at random, names what it answers, and checks each request as it comes."""

import itertools
import json
import random
import re
from collections import Counter

from tests.soak.errands import CHANGES, QUESTIONS
from tests.soak.marks import MESSAGE, foreign_marks, owner_of
from tests.standin import StandIn, Step

FAULTS, FAULT_RATE = [429, 500, 529, "cut", "error", "unfinished", "garbage", 400], 0.1
# Each has a serial number, which tells one answer that was sent twice from two answers.
ANSWER = re.compile(r"This is reply-(\d+), and it is my answer to (.*?) in full\.")


class FaultyModel(StandIn):
    """Calls the tool that a message needs, then answers every message that it has not answered yet."""

    def __init__(self, seed, guidance):
        super().__init__()
        self.dice, self.guidance, self.serials = random.Random(seed), guidance, itertools.count()
        self.faults, self.leaks = Counter(), []

    def step_for(self, request):
        texts, has_called = unanswered_in(request["messages"])
        if not texts:
            self.flaws.append(f"nothing to answer in {request['messages'][-1]}")
            return Step("There is nothing for me to answer.")
        names = [name for text in texts for name in MESSAGE.findall(text)]
        system = "".join(block["text"] for block in request["system"])
        self.guidance.check(system, names[0])
        foreign = foreign_marks(system + json.dumps(request["messages"]), owner_of(names[-1]))
        self.leaks += [f"{each} in the request for {names[-1]}" for each in foreign]

        fault = self.dice.choice(FAULTS) if self.dice.random() < FAULT_RATE else ""
        self.faults.update([fault] if fault else [])
        errand = next(each for each in QUESTIONS + CHANGES if each.words in texts[-1])
        if has_called or not errand.tool:
            words = f"This is reply-{next(self.serials)}, and it is my answer to {' '.join(names)} in full."
            return Step(words, fault=fault, pace=0.04)
        arguments = errand.arguments | {"order_number": re.search(r"order-\d+", texts[-1])[0]}
        return Step(calls=[(errand.tool, arguments)], fault=fault, delay=0.2)


def unanswered_in(messages):
    """The customer's texts since the last answer, and whether a tool has been called for them."""
    texts, has_called = [], False
    for message in messages:
        if message["role"] == "user":
            written = [block["text"] for block in message["content"] if block["type"] == "text"]
            texts += [text for text in written if not text.startswith("<shop_notice>")]
        elif any(block["type"] == "tool_use" for block in message["content"]):
            has_called = True
        else:
            texts, has_called = [], False
    return texts, has_called
