"""The broker, the cache and the wake-ups, on a Redis whose certificate is for `localhost` alone."""

import socket
import subprocess

import pytest

from tests.samples import small_shop
from tests.services import free_port, wait_for
from tests.stack import RemoteChat, Stack

TRY_EACH_CLIENT = """
from django.core.cache import cache
from support_bot.ops.health import failure_of, probe_broker
from support_bot.lib.broker import redis_client
for probe in (probe_broker, lambda: cache.get("key"), lambda: redis_client().ping()):
    print(failure_of(probe) or "connected")
"""


@pytest.fixture(scope="module")
def stack():
    with Stack() as running:
        port = running.tls_port = free_port()
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
        certify += " -addext subjectAltName=DNS:localhost"
        subprocess.run(certify.split(), cwd=running.folder, check=True, capture_output=True)
        serve = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
        serve += " --tls-cert-file cert.pem --tls-key-file key.pem"
        running.spawn("redis-tls", serve.split(), cwd=running.folder)
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
        yield running


def use_redis(stack, url):
    stack.environment["REDIS_URL"] = url.format(port=stack.tls_port, ca=stack.folder / "cert.pem")


@pytest.mark.parametrize(
    ("url", "outcome"),
    [
        ("rediss://localhost:{port}/0?ssl_ca_certs={ca}", "connected"),
        ("rediss://localhost:{port}/0", "self-signed certificate"),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}", "IP address mismatch"),
    ],
)
def test_every_client_checks_the_certificate_and_the_host_name(stack, url, outcome):
    use_redis(stack, url)
    lines = stack.manage("shell", "--verbosity=0", "-c", TRY_EACH_CLIENT).splitlines()
    assert [outcome in line for line in lines] == [True] * 3, lines


def test_a_customer_is_answered(stack):
    use_redis(stack, "rediss://localhost:{port}/0?ssl_ca_certs={ca}")
    stack.load(small_shop())
    stack.start_worker()
    stack.start_web()
    chat = RemoteChat(stack, "lin")
    chat.send("Hello")
    assert chat.settle()
    wait_for(lambda: stack.call("GET", "/readyz")[0] == 200)
