"""The stack, with a stand-in for all that lies outside it."""

import time
from contextlib import ExitStack, contextmanager, suppress

import httpx2
import psycopg
from aiosmtpd.controller import Controller

from tests.services import free_port
from tests.soak.channels import MAIL_KEY, SUPPORT_ADDRESS, Mailboxes, Phones
from tests.soak.errands import RULES
from tests.soak.faults import LEASE_SECONDS
from tests.soak.guidance import Guidance
from tests.soak.model import FaultyModel
from tests.soak.shop import BusyShop
from tests.soak.web import PATIENCE_SECONDS, Browser
from tests.stack import Stack


class World(ExitStack):
    def __init__(self, seed):
        super().__init__()
        self.seed, self.guidance, self.mailboxes = seed, Guidance(), Mailboxes()
        self.model, self.failed_requests = FaultyModel(seed, self.guidance), []

    def start(self):
        self.shop, self.phones = self.enter_context(BusyShop(self.seed)), self.enter_context(Phones())
        smtp = Controller(self.mailboxes, hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
        smtp.start()
        self.callback(smtp.stop)
        settings = {
            "ANTHROPIC_API_KEY": "stand-in",
            "ANTHROPIC_BASE_URL": self.model.url,
            "EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}",
            "DEFAULT_FROM_EMAIL": SUPPORT_ADDRESS,
            "SUPPORT_INBOUND_MAIL_KEY": MAIL_KEY,
            "SUPPORT_MAIL_REPLIES": "send",
            "SUPPORT_LEASE_SECONDS": str(LEASE_SECONDS),
        }
        self.stack = self.enter_context(
            Stack(durable=True, **settings, **RULES, **self.shop.settings, **self.phones.settings)
        )
        self.stack.environment["SUPPORT_PUBLIC_URL"] = self.stack.url
        self.shop.browser = Browser(self.stack)
        self.guidance.publish(self.stack)
        self.stack.start_web()

    @contextmanager
    def noting_a_failed_request(self):
        """It fails the run at the end, so that a long one still gives its other verdicts."""
        try:
            yield
        except httpx2.HTTPError as error:
            self.failed_requests.append(f"{error.request.method} {error.request.url}: {error!r}")

    def wait_for_rows(self, statement, parameters=None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(1)
            with suppress(psycopg.OperationalError):
                if self.stack.sql(statement, parameters):
                    return
        raise TimeoutError(f"No rows for {statement} with {parameters}")
