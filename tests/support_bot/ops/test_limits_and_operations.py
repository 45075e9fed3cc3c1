import io
import os
import subprocess
import uuid
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from support_bot.models import RateWindow
from support_bot.ops import health
from tests.helpers import Chat, in_parallel
from tests.stack import MANAGE
from tests.standin import Step


def test_the_message_rate_holds_under_concurrent_requests_and_spares_retries(shop, settings):
    chats, client_id = [Chat(), Chat()], uuid.uuid4()
    settings.SUPPORT_MESSAGES_PER_MINUTE = 4
    chats[0].send("Hello", client_id)
    responses = in_parallel(*[lambda chat=chat: chat.send("Hello") for chat in chats * 5])
    assert Counter(response.status_code for response in responses) == {202: 3, 429: 7}
    assert all("Retry-After" in response for response in responses if response.status_code == 429)
    assert chats[0].send("Hello", client_id).status_code == Chat("omar").send("Hello").status_code == 202
    RateWindow.objects.update(ends=0)
    assert chats[0].send("Hello").status_code == 202


def test_new_conversations_and_proposals_have_the_same_limit(chat, settings):
    settings.SUPPORT_MESSAGES_PER_MINUTE = 1
    assert chat.client.post("/api/v1/conversations").status_code == 429
    assert [chat.propose("cancel_order", order_number="A2025").status_code for _ in range(2)] == [201, 429]


@pytest.mark.parametrize("url", ["/sign-in", "/admin/login/"])
def test_sign_in_attempts_are_limited(shop, admin_user, client, url):
    assert {client.post(url, {"username": "admin", "password": "wrong"}).status_code for _ in range(10)} == {200}
    assert client.post(url, {"username": "admin", "password": "password"}).status_code == 429


@pytest.mark.parametrize(
    ("setting", "others"), [("SUPPORT_TOKENS_PER_DAY", "Noted."), ("SUPPORT_SPEND_PER_DAY", "limit")]
)
def test_past_a_budget_basic_mode_takes_over_and_says_why(shop, model, settings, setting, others):
    setattr(settings, setting, 100 if "TOKENS" in setting else 0.0001)
    assert Chat().say("Hello") == "Noted."
    assert "until tomorrow" in Chat().say("Hello")
    assert others in Chat("omar").say("Hello")


def test_readiness_needs_a_live_worker(shop, client):
    assert client.get("/readyz").json() == {"database": True, "broker": True, "worker": False}
    health.beat()
    assert client.get("/readyz").status_code == 200


def test_only_the_probes_answer_on_an_internal_host_name(shop, client, settings):
    settings.SUPPORT_METRICS_TOKEN, settings.SECURE_SSL_REDIRECT = "secret", True
    health.beat()
    headers = {"Host": "support_web_1:8000", "Authorization": "Bearer secret"}
    paths = ["/healthz", "/readyz", "/metrics", "/sign-in"]
    assert [client.get(path, headers=headers).status_code for path in paths] == [200, 200, 200, 400]


def test_metrics_need_their_token(chat, model, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.SUPPORT_METRICS_TOKEN = "secret"
    model.will(Step(fault=500), Step(calls=[("get_order", {})]))
    chat.say("Hello")
    chat.send("Hello")
    lines = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text.splitlines()
    assert {
        "support_runs_waiting 1.0",
        'support_model_errors{model="claude-sonnet-5-6"} 1.0',
        'support_tool_errors{tool="get_order"} 1.0',
        'support_tokens{kind="output",model="claude-sonnet-5-6"} 100.0',
        'support_breaker_open{model="claude-sonnet-5-6"} 0.0',
    } <= set(lines)


def test_the_doctor_tries_the_model_and_says_what_to_fix(shop, model):
    output = io.StringIO()
    health.beat()
    call_command("doctor", stdout=output)
    model.will(Step(fault=404, error="no such model"))
    with pytest.raises(CommandError, match="1"):
        call_command("doctor", stdout=output)
    assert all(
        text in output.getvalue() for text in ("✓ claude-sonnet-5-6", "no such model", "Check ANTHROPIC_API_KEY")
    )


def test_the_deployment_check_is_clean_and_serve_insists_on_its_services():
    environment = {
        k: v
        for k, v in os.environ.items()
        if k not in ("SUPPORT_HTTPS", "DATABASE_URL", "REDIS_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")
    }
    subprocess.run([*MANAGE, "check", "--deploy", "--fail-level=WARNING"], env=environment, check=True)
    assert (
        "DATABASE_URL, REDIS_URL"
        in subprocess.run([*MANAGE, "serve"], env=environment, capture_output=True, text=True).stderr
    )
    environment |= {"DATABASE_URL": "sqlite:///shop.db", "REDIS_URL": "redis://127.0.0.1:1", "SECRET_KEY": "k" * 50}
    refusal = subprocess.run([*MANAGE, "serve"], env=environment, capture_output=True, text=True).stderr
    assert "must name a Postgres database" in refusal
