import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import jwt
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db import connection
from django.db.models.functions import Now
from django.test import Client

from orders import outbox
from orders.models import Delivery
from orders.store.exporting import export_shop
from support_bot.assistant.answering import work_on
from support_bot.chat.runs import unfinished_runs


def exported(number=None):
    shop = json.loads("".join(export_shop()))
    return next(order for order in shop["orders"] if order["number"] == number) if number else shop


def token(customer, *, secret=None, **claims):
    claims = {"sub": customer, "exp": int(time.time()) + 600} | claims
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, secret or settings.SUPPORT_IDENTITY_SECRET)


def in_parallel(*tasks):
    def run(task):
        try:
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def work():
    """Stand in for the worker and the passing of time, until no answer is owed."""
    for _ in range(40):
        if not (run := unfinished_runs().first()):
            return
        unfinished_runs().update(due_at=Now())
        work_on(run.pk)
    raise AssertionError("a run never finished")


def deliver_all():
    """Stand in for the outbox's threads: one more try of everything that is waiting."""
    Delivery.objects.update(due_at=Now())
    while due := list(outbox.due_deliveries().order_by("pk")):
        for delivery in due * 2:
            outbox.deliver(delivery.pk)


class Chat:
    """A new conversation, through the API."""

    def __init__(self, customer="lin", *, client=None, base="/api/v1"):
        self.client, self.base = client or Client(headers={"Authorization": f"Bearer {token(customer)}"}), base
        self.id = self.client.post(f"{base}/conversations").json()["id"]
        self.path = f"{base}/conversations/{self.id}"

    def post(self, route, body=None):
        return self.client.post(f"{self.path}/{route}", body or {}, content_type="application/json")

    def send(self, text, client_id=None):
        return self.post("messages", {"text": text, "client_id": str(client_id or uuid.uuid4())})

    def say(self, text):
        """Send, let the worker answer, and return the last turn's text."""
        assert self.send(text).status_code == 202
        work()
        return self.turns[-1]["text"]

    def poll(self, query="after=0"):
        return self.client.get(f"{self.path}/turns?{query}").json()

    @property
    def turns(self):
        return self.poll()["turns"]

    @property
    def cards(self):
        return [turn["card"] for turn in self.turns if "card" in turn]

    def said(self, author="assistant"):
        return [turn["text"] for turn in self.turns if turn["author"] == author and turn["text"]]

    def propose(self, tool, **arguments):
        return self.post("actions", {"tool": tool, "input": arguments})

    def decide(self, action, decision="confirm"):
        action = action if isinstance(action, dict) else action.json()
        return self.client.post(f"/api/v1/actions/{action['id']}/{decision}", content_type="application/json").json()

    def change(self, tool, **arguments):
        assert self.decide(self.propose(tool, **arguments))["status"] == "done"

    @property
    def actions(self):
        return list({turn["action"]["id"]: turn["action"] for turn in self.turns if "action" in turn}.values())


class Staff:
    """A member of one of the two groups, signed in to admin."""

    QUEUE = "/admin/support_bot/conversation/"
    INBOX = "/admin/inbox/"

    def __init__(self, name, group="Agent"):
        self.user, self.client = User.objects.create_user(name, f"{name}@shop.example", is_staff=True), Client()
        self.user.groups.set(Group.objects.filter(name=group))
        self.client.force_login(self.user)

    def act(self, chat, act, **fields):
        route = act.replace("_", "-")
        return self.client.post(f"{self.INBOX}{chat.id}/{route}/", {"client_id": uuid.uuid4()} | fields)

    def screen(self, chat):
        return self.client.get(f"{self.INBOX}{chat.id}/live/")

    def queue(self, **query):
        return [str(row.pk) for row in self.client.get(self.QUEUE, query).context["cl"].result_list]

    def ask(self):
        return Chat(client=self.client, base="/admin/ask/api")
