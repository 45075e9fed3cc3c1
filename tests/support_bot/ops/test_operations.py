import io

import pytest
from django.core.management import CommandError, call_command

from support_bot.ops import health
from tests.standin import Step


def test_readiness_needs_a_live_worker(shop, client):
    assert client.get("/readyz").json() == {"database": True, "broker": True, "worker": False, "storage": True}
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
