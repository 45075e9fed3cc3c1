import pytest
from django.core.management import call_command

from orders.changes import CHANGES
from support_bot.models import Article
from support_bot.ops import diagnosis
from support_bot.owner.configuring import configure
from support_bot.teaching import versions
from support_bot.teaching.content import Teaching


def warnings():
    return "\n".join(finding.text for finding in diagnosis.diagnose() if finding.level == "warning")


def test_a_new_shop_is_told_what_it_lacks_until_it_has_it(shop, settings, django_user_model):
    lacks = ["no staff", "no help articles", "no webhook", "SUPPORT_SHOP_NAME", "SUPPORT_PUBLIC_URL"]
    django_user_model.objects.create(username="left", is_staff=True, is_active=False)
    django_user_model.objects.create(username="customer")
    assert [lack for lack in lacks if lack in warnings()] == lacks
    django_user_model.objects.create(username="agent", is_staff=True)
    Article.objects.create(title="Returns", slug="returns", body="Within 30 days.")
    settings.SUPPORT_WEBHOOK_URL, settings.SUPPORT_SHOP_NAME = "https://example.com/hook", "Teapots"
    settings.SUPPORT_PUBLIC_URL = "https://localhost.example.com"
    assert [lack for lack in lacks if lack in warnings()] == []


def test_no_webhook_is_needed_once_every_change_is_off(shop, settings):
    settings.SUPPORT_CHANGES_OFF = list(CHANGES)[1:]
    assert "no webhook" in warnings()
    settings.SUPPORT_CHANGES_OFF = list(CHANGES)
    assert "no webhook" not in warnings()


def test_a_secret_from_before_a_change_of_secret_key_is_named_until_it_is_replaced(configurable, settings, monkeypatch):
    def errors():
        return [finding.text for finding in diagnosis.try_services() if "cannot be read" in finding.text]

    configure({"ANTHROPIC_API_KEY": "hush", "OPENAI_API_KEY": "hush", "SUPPORT_SHOP_NAME": "Teapots"})
    assert errors() == []

    settings.SECRET_KEY = "another"
    assert errors() == ["These stored settings cannot be read, and count as unset: ANTHROPIC_API_KEY, OPENAI_API_KEY."]

    configure({"ANTHROPIC_API_KEY": "hush"})
    monkeypatch.setenv("OPENAI_API_KEY", "the-servers")
    assert errors() == []


def test_an_unreadable_secret_that_is_not_wanted_goes_by_the_command_in_the_advice(configurable, settings, capsys):
    configure({"ANTHROPIC_API_KEY": "hush", "OPENAI_API_KEY": "hush"})
    settings.SECRET_KEY = "another"
    (finding,) = diagnosis.review_stored_settings()

    call_command(*finding.in_shell.partition("support-bot ")[2].split())

    assert not list(diagnosis.review_stored_settings())
    assert capsys.readouterr().out == "Settings changed: 2.\n"


@pytest.mark.parametrize("host", ["localhost:8000", "shop.localhost", "[::1]:8000", "127.0.1.1", "0.0.0.0"])
def test_a_public_url_on_loopback_is_noticed(settings, host):
    settings.SUPPORT_PUBLIC_URL = f"http://{host}"
    assert any("SUPPORT_PUBLIC_URL" in finding.text for finding in diagnosis.review_settings())


@pytest.mark.parametrize(("size", "is_short"), [(4096, True), (25_000, True), (32_768, False), (None, False)])
def test_the_context_must_hold_the_prompt_and_a_conversation(shop, model, monkeypatch, size, is_short):
    monkeypatch.setattr(diagnosis, "context_size", lambda name: size if model.requests else None)
    assert (f"context of {size} tokens" in warnings()) == is_short


def test_the_published_guidance_counts_towards_the_context(shop, model, monkeypatch):
    monkeypatch.setattr(diagnosis, "context_size", lambda name: 32_768)
    monkeypatch.setattr(versions, "in_memory", Teaching(1, "请保持礼貌。" * 3000, ()))
    assert list(diagnosis.review_context("qwen3"))
