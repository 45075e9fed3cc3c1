"""The production commands on a private Postgres and Redis."""

import http.client
import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path

import jwt
import psycopg

from tests.services import Services, free_port, wait_for

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
SECRET = "a-secret-for-the-test-stack-0123456789abcdef"


def token_for(customer):
    return jwt.encode({"sub": customer, "exp": int(time.time()) + 7200}, SECRET)


class Stack(Services):
    def __init__(self, *, durable=False, program=MANAGE, cwd=None, **settings):
        super().__init__(durable=durable)
        self.program, self.cwd, self.port = program, cwd, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("ANTHROPIC_", "OPENAI_", "SUPPORT_"))},
            **self.urls,
            "SECRET_KEY": uuid.uuid4().hex * 2,
            "SUPPORT_HTTPS": "0",
            "SUPPORT_DATA_DIR": str(self.folder / "data"),
            "SUPPORT_IDENTITY_SECRET": SECRET,
            "SUPPORT_MESSAGES_PER_MINUTE": "100000",
            **settings,
        }
        with self.starting():
            self.manage("migrate")

    def manage(self, *arguments):
        return subprocess.run(
            [*self.program, *arguments],
            check=True,
            stdout=subprocess.PIPE,
            text=True,
            env=self.environment,
            cwd=self.cwd,
        ).stdout

    def load(self, shop):
        (self.folder / "shop.json").write_text(json.dumps(shop))
        self.manage("import_orders", self.folder / "shop.json")

    def sql(self, statement, parameters=None):
        with psycopg.connect(self.urls["DATABASE_URL"], autocommit=True) as database:
            cursor = database.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def start_web(self):
        command = [*self.program, "serve", "--port", str(self.port)]
        self.web = self.spawn("web", command, env=self.environment, cwd=self.cwd)
        wait_for(lambda: self.call("GET", "/healthz")[0] == 200, seconds=60)

    def start_worker(self):
        return self.spawn("worker", [*self.program, "worker"], env=self.environment, cwd=self.cwd)

    def call(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(
                method, path, body and json.dumps(body), {"Content-Type": "application/json"} | (headers or {})
            )
            response = connection.getresponse()
            content = response.read()
            return response.status, json.loads(content) if "json" in response.getheader("Content-Type", "") else content


class RemoteChat:
    """A conversation over real HTTP, polled as the page polls it."""

    def __init__(self, stack, customer):
        self.stack, self.headers = stack, {"Authorization": f"Bearer {token_for(customer)}"}
        self.path, self.turns, self.cursor = "/api/v1/conversations", [], 0
        self.path += "/" + self.call("POST", "")["id"]

    def call(self, method, route, body=None):
        """Tries again, as the page does, while a part of the stack is down."""

        def attempt():
            status, answer = self.stack.call(method, self.path + route, body, self.headers)
            assert not 400 <= status < 500, answer
            return status < 300 and answer

        return wait_for(attempt, seconds=60)

    def send(self, text):
        self.call("POST", "/messages", {"text": text, "client_id": str(uuid.uuid4())})

    def poll(self):
        state = self.call("GET", f"/turns?after={self.cursor}")
        self.cursor = state["cursor"]
        self.turns += state["turns"]
        return state

    def settle(self, seconds=60):
        wait_for(lambda: not self.poll()["busy"], seconds)
        return [turn["text"] for turn in self.turns if turn["author"] == "assistant" and turn["text"]]
