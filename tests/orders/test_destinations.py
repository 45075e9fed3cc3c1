"""An address from the browser stays off the server's network. Every connection here is to a listener of the test's."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import httpx2
import pytest
from django.conf import settings
from django.contrib.auth.models import User

from orders.common.destinations import is_allowed, public_only
from orders.models import Delivery
from orders.outbox.webhooks import send_webhook
from orders.shops.woocommerce import client as woocommerce
from support_bot.channels.email import mailbox
from support_bot.llm import configured_models
from support_bot.llm.context import context_size
from support_bot.llm.protocol import Prompt
from support_bot.mail import mail
from support_bot.owner.configuring import BadSettings, configure

pytestmark = pytest.mark.usefixtures("configurable", "names")


class Listener:
    """Counts connections, and hangs up on each."""

    def __init__(self, address):
        self.socket, self.calls = socket.create_server((address, 0)), 0
        self.port = self.socket.getsockname()[1]
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        with suppress(OSError):
            while True:
                with self.socket.accept()[0]:
                    self.calls += 1


@pytest.fixture
def inside():
    listener = Listener("127.0.0.1")
    yield listener
    listener.socket.shutdown(socket.SHUT_RDWR)
    listener.socket.close()


@pytest.fixture
def owner(configurable):
    return User.objects.create_user("olive")


def test_which_addresses_are_public():
    private = ["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "::"]
    private += ["224.0.0.1", "::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1"]
    private += ["64:ff9b::10.0.0.1", "2002:a00:1::"]
    public = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"]
    assert list(filter(is_allowed, private + public)) == public


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("WOOCOMMERCE_URL", "https://inside.example"),
        ("OPENAI_BASE_URL", "http://localhost:11434/v1"),
        ("OPENAI_BASE_URL", "http://2130706433/v1"),
        ("ANTHROPIC_BASE_URL", "http://[::ffff:127.0.0.1]"),
        ("SUPPORT_MAILBOX_URL", "imaps://me:pw@inside.example"),
        ("EMAIL_URL", "smtp://:25"),
    ],
)
def test_only_the_server_can_name_or_allow_a_private_address(owner, settings, name, text):
    with pytest.raises(BadSettings, match="own network"):
        configure({name: text}, by=owner)
    assert configure({name: text})

    configure({name: ""})
    settings.SUPPORT_PRIVATE_NETWORKS = [ip_network("127.0.0.0/8")]
    assert configure({name: text}, by=owner)


@pytest.mark.parametrize("url", ["filemail://shop.example/tmp/mail", "consolemail://shop.example"])
def test_mail_from_the_browser_goes_only_by_smtp(owner, url):
    with pytest.raises(BadSettings, match="only through an SMTP server"):
        configure({"EMAIL_URL": url}, by=owner)


def ask_the_model():
    configured_models()[0].reply(Prompt(system="", tools=[], messages=[], max_tokens=1), print)


def read_the_mailbox():
    with mailbox.connected(settings.SUPPORT_MAILBOX_URL):
        pass


CLAUDE, OPENAI = {"ANTHROPIC_API_KEY": "key"}, {"SUPPORT_PROVIDER": "openai", "SUPPORT_MODEL": "m"}
SIGNED = {"SUPPORT_WEBHOOK_SECRET": "whsec_" + "a" * 32}


@pytest.mark.parametrize(
    ("name", "scheme", "others", "connect"),
    [
        ("ANTHROPIC_BASE_URL", "http://", CLAUDE, ask_the_model),
        ("ANTHROPIC_BASE_URL", "http://", CLAUDE, lambda: context_size("m")),
        ("OPENAI_BASE_URL", "http://", OPENAI, ask_the_model),
        ("OPENAI_BASE_URL", "http://", OPENAI, lambda: context_size("m")),
        ("WOOCOMMERCE_URL", "https://", {}, lambda: woocommerce.get("orders")),
        ("SUPPORT_WEBHOOK_URL", "http://", SIGNED, lambda: send_webhook(Delivery(body="{}"))),
        ("EMAIL_URL", "smtp://", {}, lambda: mail("Hello", [], ["ann@example.net"])),
        ("EMAIL_URL", "smtp+ssl://", {}, lambda: mail("Hello", [], ["ann@example.net"])),
        ("SUPPORT_MAILBOX_URL", "imaps://me:pw@", {}, read_the_mailbox),
    ],
)
def test_a_name_that_turns_private_after_it_was_saved_is_not_connected_to(
    owner, names, inside, name, scheme, others, connect
):
    texts = {name: f"{scheme}turning.example:{inside.port}"} | others
    configure(texts, by=owner)
    names["turning.example"] = "127.0.0.1"
    with suppress(Exception):
        connect()
    assert inside.calls == 0

    configure(texts)  # From a shell, the same address is free.
    with suppress(Exception):
        connect()
    assert inside.calls > 0


def test_a_redirect_cannot_lead_inside(settings, inside):
    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302)
            self.send_header("Location", f"http://inside.example:{inside.port}/")
            self.end_headers()

    settings.SUPPORT_PRIVATE_NETWORKS = [ip_network("127.0.0.2")]  # It stands for a public site.
    with HTTPServer(("127.0.0.2", 0), Redirect) as site:
        threading.Thread(target=site.handle_request, daemon=True).start()
        with public_only(), pytest.raises(httpx2.ConnectError, match="own network") as refusal:
            httpx2.get(f"http://127.0.0.2:{site.server_port}/", follow_redirects=True, trust_env=False)
    assert (refusal.value.request.url.host, inside.calls) == ("inside.example", 0)
