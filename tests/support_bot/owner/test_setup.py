from datetime import timedelta

import pytest
from django.utils import timezone

from support_bot.models import SettingChange, SetupProbe
from support_bot.ops import diagnosis
from support_bot.owner.setup import probing
from tests.helpers import Staff
from tests.support_bot.owner.setting_up import probe, run_probes, states

MODEL = "/admin/setup/model/"


@pytest.fixture
def owner(shop):
    return Staff("olga", "Owner")


def test_only_an_owner_may_set_up(boss):
    assert boss.client.get(MODEL).status_code == boss.client.post(f"{MODEL}test/").status_code == 403
    assert "/admin/setup/" not in boss.client.get("/admin/", follow=True).text


def test_the_model_is_asked_only_by_the_worker_and_once(owner, model):
    assert states(owner)["model"] == "untested"
    owner.client.post(f"{MODEL}test/")
    first = SetupProbe.objects.get()
    assert "data-waiting" in owner.client.post(f"{MODEL}test/", follow=True).text
    assert SetupProbe.objects.get() == first
    assert not model.requests
    run_probes()
    asked = len(model.requests)
    assert states(owner)["model"] == "done"
    assert len(model.requests) == asked > 0


def test_a_result_stands_until_one_of_the_steps_settings_changes(owner, model):
    probe(owner, "model")
    SettingChange.objects.create(name="SUPPORT_SHOP_NAME")
    assert states(owner)["model"] == "done"
    SettingChange.objects.create(name="SUPPORT_MODEL")
    assert states(owner)["model"] == "untested"


def test_a_test_that_no_worker_finished_can_be_started_again(owner, model):
    SetupProbe.objects.create(step="model", by=owner.user, asked_at=timezone.now() - timedelta(minutes=6))
    assert "did not finish" in owner.client.get(MODEL).text
    probe(owner, "model")
    assert states(owner)["model"] == "done"


def test_paid_tests_are_limited(owner, model, monkeypatch):
    monkeypatch.setattr(probing, "PROBES_AN_HOUR", 1)
    probe(owner, "model")
    asked = len(model.requests)
    assert "too many" in probe(owner, "model")
    assert len(model.requests) == asked


def test_an_error_is_shown_with_no_secret_and_no_variables_name(owner, model, settings, monkeypatch):
    def refuse(name):
        raise OSError("<b>hunter22</b> refused by https://me:swordfish@localhost, so set ANTHROPIC_API_KEY")

    settings.ANTHROPIC_API_KEY = "hunter22"
    monkeypatch.setattr(diagnosis, "ask", refuse)
    page = probe(owner, "model")
    assert "&lt;b&gt;•••&lt;/b&gt; refused by https://•••@localhost, so set “Anthropic key”" in page
    assert "hunter22" not in str(SetupProbe.objects.get().findings)
