"""`demo` and `evaluate` under the settings of a real shop, every server of which is one listening socket."""

import json
import os
import select
import socket
import subprocess

import httpx2
import pytest

from tests.browser.conftest import Demo
from tests.services import free_port, wait_for
from tests.stack import MANAGE

SETTINGS = """
from config.settings import *

DATABASES["default"] = dict(ENGINE="django.db.backends.postgresql", NAME="shop", HOST="127.0.0.1", PORT={database})
CELERY_BROKER_WRITE_URL = CELERY_BROKER_READ_URL = "redis://127.0.0.1:{port}/0"
SUPPORT_WEBHOOK_URL = "http://127.0.0.1:{port}"
LOGGING["handlers"]["mail"] = {{"class": "logging.handlers.SocketHandler", "host": "127.0.0.1", "port": {port}}}
LOGGING["root"]["handlers"].append("mail")
STORAGES = {{"default": {{"BACKEND": "no.such.Bucket"}}}}
"""
PLUGIN = """
import socket
from support_bot.plugins import *

def reach(*arguments, **keywords):
    socket.create_connection(("127.0.0.1", {port})).close()
    raise CarrierError

def always(*arguments):
    return True

register_carrier(type("Couriers", (Carrier,), dict(name="couriers", covers=always, look_up=reach))())
shop = type("Shop", (Connector,), dict.fromkeys(Connector.__abstractmethods__, reach) | dict(is_configured=always))
shop.name = shop.label = "erp"
register_connector(shop())
register_kind(Kind("printer", "Printer", lambda delivery: reach(), backoff=[]))

@register_channel
class Pager(Channel):
    name = label = "pager"
    customers_at, send = lambda self, address: [], reach
"""
WAITING_TO_GO = """
from support_bot.plugins import *
Delivery.objects.create(kind="printer", subject="A2024")
Delivery.objects.create(kind="webhook", subject="order A2024", body="{}")
receive(CHANNELS["pager"], Incoming(id="1", sender="555", text="Hello"))
"""


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@pytest.fixture
def shops_environment(server, tmp_path):
    port = server.getsockname()[1]
    address = f"127.0.0.1:{port}"
    (tmp_path / "mine.py").write_text(SETTINGS.format(port=port, database=port))
    (tmp_path / "extras.py").write_text(PLUGIN.format(port=port))
    return {
        "PYTHONPATH": str(tmp_path),
        "SUPPORT_DATA_DIR": str(tmp_path),
        "SUPPORT_PLUGINS": "extras",
        "DJANGO_SETTINGS_MODULE": "mine",
        "DATABASE_URL": f"postgres://{address}/shop",
        "REDIS_URL": f"redis://{address}/0",
        "CELERY_BROKER_URL": f"redis://{address}/0",
        "EMAIL_URL": f"smtp://{address}",
        "SUPPORT_MAILBOX_URL": f"imap://shop:secret@{address}/INBOX",
        "SUPPORT_WEBHOOK_SECRET": "whsec_" + "A" * 32,
        "SUPPORT_IDENTITY_SECRET": "s" * 40,
    }


def was_reached(server):
    return bool(select.select([server], [], [], 0)[0])


def test_the_demo_reaches_nothing_of_the_shops(server, shops_environment):
    with (
        Demo(migrated=False, **shops_environment) as demo,
        httpx2.Client(base_url=demo.url, trust_env=False) as browser,
    ):
        demo.environment |= dict.fromkeys(["DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL"], "")
        demo.environment |= {"CELERY_BROKER_URL": ""}
        demo.manage("shell", "-c", WAITING_TO_GO)
        browser.get("/sign-in")
        form = {"customer": "demo-lin", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        browser.headers["Authorization"] = "Bearer " + browser.post("/demo/token", data=form).json()["token"]
        chat = "/api/v1/conversations/" + browser.post("/api/v1/conversations").json()["id"]
        browser.post(f"{chat}/messages", json={"text": "Where is A2024?", "client_id": "0" * 32})
        wait_for(lambda: "YT7700123456" in browser.get(f"{chat}/turns?after=0").text)
        untried = (
            "from orders.models import Delivery; print(Delivery.objects.filter(error='', status='pending').count())"
        )
        wait_for(lambda: demo.manage("shell", "-v0", "-c", untried).strip() == "0")
    assert not was_reached(server)


def test_an_evaluation_reaches_nothing_of_the_shops_and_does_without_its_database(server, shops_environment, tmp_path):
    (tmp_path / "mine.py").write_text(SETTINGS.format(port=server.getsockname()[1], database=free_port()))
    case = {
        "id": "one",
        "customer": "demo-lin",
        "messages": ["Where is A2024?"],
        "expected": {"says": ["YT7700123456"]},
    }
    (cases := tmp_path / "cases.jsonl").write_text(json.dumps(case))
    environment = os.environ | shops_environment
    done = subprocess.run([*MANAGE, "evaluate", cases], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "database cannot be read" in done.stderr
    assert not was_reached(server)
