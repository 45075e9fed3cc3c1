"""Real Chromium against the real `demo` command, in a process of its own."""

import os
import shutil
import subprocess
import sys
import urllib.request
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.services import Processes, free_port, wait_for
from tests.stack import MANAGE
from tests.standin import StandIn

PHONE, DESKTOP = {"width": 390, "height": 780}, {"width": 1280, "height": 820}
expect.set_options(timeout=15_000)


def environment_for(folder):
    inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    return inherited | {"SUPPORT_DATA_DIR": str(folder), "SUPPORT_LEASE_SECONDS": "3"}


@cache
def migrated_database():
    """Made once, because migrating is most of a demo's first start."""
    with Processes() as scratch:
        subprocess.run([*MANAGE, "migrate", "-v0"], env=environment_for(scratch.folder), check=True)
        return (scratch.folder / "db.sqlite3").read_bytes()


class Demo(Processes):
    def __init__(self, *, migrated=True, **settings):
        super().__init__()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment_for(self.folder) | settings
        with self.starting():
            if migrated:
                (self.folder / "db.sqlite3").write_bytes(migrated_database())
            self.start()

    def start(self):
        self.process = self.spawn("demo", [*MANAGE, "demo", "--port", str(self.port)], env=self.environment)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        wait_for(lambda: direct.open(f"{self.url}/healthz").close() or True, seconds=60)

    def manage(self, *arguments):
        return subprocess.run(
            [*MANAGE, *arguments], env=self.environment, check=True, capture_output=True, text=True
        ).stdout


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium or Chrome. Failing those, Playwright fetches its own."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--test-third-party-cookie-phaseout"])


@pytest.fixture(scope="module")
def scripted_server():
    server = StandIn()
    yield server
    server.shutdown()


@pytest.fixture
def model(scripted_server):
    scripted_server.steps.clear()
    yield scripted_server
    assert not scripted_server.flaws


@pytest.fixture(scope="module")
def demo(scripted_server):
    with Demo(ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=scripted_server.url) as running:
        yield running


@pytest.fixture(scope="module")
def basic_demo():
    with Demo() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a browser of its own, signed in. A script error or a breach of the CSP fails the test."""
    contexts, problems = [], []

    def open_page(site, username="demo-lin", *, locale="en-US", viewport=DESKTOP, fresh=True, touch=False):
        contexts.append(browser.new_context(locale=locale, viewport=viewport, has_touch=touch))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        if username:
            page.goto(f"{site.url}/sign-in")
            page.click(f"button[value={username}]")
            page.locator(".desk-nav, #welcome:visible, #log .turn").first.wait_for()
            if fresh and page.locator("#chat").count():
                page.locator("#new-conversation").dispatch_event("click")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def say(page, text):
    page.locator("#composer textarea").fill(text)
    page.locator("#composer textarea").press("Enter")
