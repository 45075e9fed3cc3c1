"""Customers come one after another. Each buys something, writes a few times and asks for one change."""

import itertools
import random
import re
import threading
import time

from tests.soak.channels import CHANNELS
from tests.soak.errands import CHANGES, LOOK_UP, QUESTIONS
from tests.soak.marks import MESSAGE, mark, neighbours_order
from tests.soak.model import ANSWER
from tests.soak.web import PATIENCE_SECONDS

FIRST_CUSTOMER = 101
# What basic mode says, and the apology after four crashes.
FALLBACK = re.compile(r"The full assistant is unavailable|Sorry, I could not finish that")


class Quota:
    """The messages to send. They are let out in shares, so that even a few last until every fault has struck."""

    def __init__(self, total):
        self.total, self.allowed, self.sent, self.changed = total, 0, 0, threading.Condition()

    def allow(self, share):
        with self.changed:
            self.allowed = min(self.total, round(self.total * share))
            self.changed.notify_all()

    def take(self):
        with self.changed:
            self.changed.wait_for(lambda: self.sent < self.allowed or self.is_used_up())
            if self.is_used_up():
                return False
            self.sent += 1
            self.changed.notify_all()
            return True

    def is_used_up(self):
        return self.sent >= self.total

    def end(self):
        with self.changed:
            self.total = self.sent
            self.changed.notify_all()


class Customer:
    def __init__(self, world, number):
        self.world, self.number, self.dice = world, number, random.Random(f"{world.seed} {number}")
        self.order, self.change = mark("order", number), CHANGES[number % len(CHANGES)]
        self.sent, self.confirmed = [], None
        world.shop.sell(number, is_shipped=self.change.tool == "report_problem")
        self.channel = CHANNELS[number % len(CHANNELS)](world, number)
        connect = "UPDATE orders_customer SET wechat_openid = %s WHERE id = %s RETURNING id"
        world.wait_for_rows(connect, [self.channel.openid, str(number)])

    def visit(self, quota):
        """It ends early if the model does not answer, as the conversation may then be with staff."""
        change_after, has_asked = self.dice.randrange(6), False
        while len(self.sent) < self.channel.messages_each:
            is_change = not has_asked and len(self.sent) >= change_after
            if not self.send(quota, self.change if is_change else self.dice.choice(QUESTIONS)):
                return
            if not is_change and len(self.sent) < self.channel.messages_each and self.dice.random() < 0.3:
                time.sleep(self.dice.uniform(0, 1))
                self.send(quota, self.dice.choice(QUESTIONS))
            if not self.wait_for_the_model():
                return
            if is_change:
                self.confirmed, has_asked = self.channel.confirm(), True

    def send(self, quota, errand):
        if not quota.take():
            return False
        name = f"{mark('message', self.number)}-{len(self.sent)}"
        order = neighbours_order(self.number) if errand is LOOK_UP and self.dice.random() < 0.3 else self.order
        self.world.guidance.note_sending(name)
        self.sent.append(name)
        written = self.channel.write(f"Hello, this is {name}, and {errand.words} {order} for me, thank you.")
        for _delivery in range(2 if self.dice.random() < 0.05 else 1):
            self.channel.post(written)
        return True

    def wait_for_the_model(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.fallbacks():
            if not self.unanswered():
                return True
            self.channel.look()
        return False

    def read(self, pattern):
        return [found for text in self.channel.texts() for found in pattern.findall(text)]

    def answers(self):
        """The serial number of each answer of the model's, with each message that it names."""
        return [(serial, name) for serial, names in self.read(ANSWER) for name in MESSAGE.findall(names)]

    def unanswered(self):
        return sorted(set(self.sent) - {name for _serial, name in self.answers()})

    def fallbacks(self):
        return len(self.read(FALLBACK))


class Crowd:
    def __init__(self, world, messages):
        self.world, self.quota, self.customers = world, Quota(messages), []
        self.numbers = itertools.count(FIRST_CUSTOMER)

    def keep_coming(self):
        while not self.quota.is_used_up():
            customer = Customer(self.world, next(self.numbers))
            self.customers.append(customer)
            with self.world.noting_a_failed_request():
                customer.visit(self.quota)
