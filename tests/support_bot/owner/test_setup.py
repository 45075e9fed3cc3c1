from datetime import timedelta

import pytest
from django.utils import timezone

from config import celery_app
from support_bot.models import SetupTest
from support_bot.ops import diagnosis
from support_bot.tasks import try_setup
from tests.helpers import Staff

PAGE = "/admin/setup/"
POINTER = "See what is still to be set up"


@pytest.fixture
def queued(monkeypatch):
    languages = []
    monkeypatch.setattr(celery_app, "send_task", lambda name, args, **options: languages.extend(args))
    return languages


def states(boss):
    return {step.name: step.state for step in boss.client.get(PAGE).context["steps"]}


def test_only_a_supervisor_is_pointed_to_it_and_only_until_it_is_opened(boss):
    agent = Staff("ann")
    assert POINTER not in agent.client.get("/admin/", follow=True).text
    assert agent.client.get(PAGE).status_code == agent.client.post(PAGE).status_code == 403
    assert POINTER in boss.client.get("/admin/", follow=True).text
    assert "basic mode" in boss.client.get(PAGE).text
    assert POINTER not in boss.client.get("/admin/", follow=True).text


def test_the_model_is_asked_only_by_the_worker_and_once(boss, model, queued):
    assert states(boss)["model"] == "untested"
    for _ in range(2):
        assert "Refresh" in boss.client.post(PAGE, follow=True)
    assert queued == ["en"]
    assert not model.requests
    try_setup(*queued)
    asked = len(model.requests)
    assert states(boss)["model"] == "ok"
    assert len(model.requests) == asked > 0


def test_a_test_that_no_worker_finished_can_be_started_again(boss, model, queued):
    SetupTest.objects.create(pk=1, asked_at=timezone.now() - timedelta(minutes=6))
    assert "did not finish" in boss.client.get(PAGE).text
    boss.client.post(PAGE)
    assert queued


def test_an_error_is_shown_without_the_secrets_that_it_quotes(boss, settings, monkeypatch, queued):
    def refuse():
        raise OSError("<b>hunter22</b> refused by smtp://me:swordfish@localhost")

    settings.EMAIL_HOST_PASSWORD = "hunter22"
    monkeypatch.setattr(diagnosis, "open_mail", refuse)
    boss.client.post(PAGE)
    try_setup(*queued)
    page = boss.client.get(PAGE).text
    assert "&lt;b&gt;•••&lt;/b&gt; refused by smtp://•••@localhost" in page
    assert "Check EMAIL_URL." in page
    assert "hunter22" not in str(SetupTest.objects.get().findings)
