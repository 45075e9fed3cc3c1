import gettext
import io
import re
import zipfile
from ipaddress import ip_network

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.conf import settings

from support_bot.desk.roles import ensure_role
from support_bot.llm import has_model
from support_bot.owner.configuring import configure
from tests.helpers import Staff
from tests.services import free_port
from tests.standin import StandIn, Step
from tests.support_bot.owner.setting_up import probe, run_probes, states

VARIABLE = re.compile(r"\b[A-Z]+_[A-Z_]+\b|manage\.py|docs/")


@pytest.fixture
def owner(configurable, names, settings):
    settings.SUPPORT_PRIVATE_NETWORKS = [ip_network("127.0.0.1")]
    ensure_role("Owner")
    return Staff("olga", "Owner")


@pytest.fixture
def server():
    running = StandIn()
    yield running
    running.shutdown()


def save(owner, step, choice="", **fields):
    return owner.client.post(f"/admin/setup/{step}/?choice={choice}", fields)


def outcome(owner, step):
    run_probes()
    words = re.sub("<[^>]+>", " ", owner.client.get(f"/admin/setup/{step}/").text)
    assert not VARIABLE.search(words)
    return words


def test_every_step_opens_in_plain_words_with_nothing_set_up(owner):
    assert "done" not in states(owner).values()
    for step in states(owner):
        assert "Step " in outcome(owner, step)


def test_the_shop_needs_a_name_and_the_browser_may_suggest_a_zone_until_then(owner):
    page = owner.client.get("/admin/setup/", follow=True).text
    assert ("data-suggest-zone" in page, 'value="Juniper Home"' in page) == (True, False)
    shop = {"SUPPORT_TIME_ZONE": "Europe/Dublin", "SUPPORT_PUBLIC_URL": settings.SUPPORT_PUBLIC_URL}
    assert "required" in save(owner, "shop", **shop).text
    assert save(owner, "shop", SUPPORT_SHOP_NAME="Teapots", **shop).url == "/admin/setup/model/"
    assert (settings.SUPPORT_SHOP_NAME, settings.TIME_ZONE) == ("Teapots", "Europe/Dublin")
    assert "data-suggest-zone" not in owner.client.get("/admin/setup/shop/").text
    assert owner.client.get("/admin/setup/").url == "/admin/setup/finish/"


def test_a_service_fills_in_what_it_needs_and_never_gets_anothers_key(owner):
    configure({"SUPPORT_FALLBACK_MODEL": "claude-haiku-5-5", "ANTHROPIC_API_KEY": "sk-ant"})
    assert 'value="deepseek-chat"' in owner.client.get("/admin/setup/model/?choice=deepseek").text
    save(owner, "model", "deepseek", OPENAI_API_KEY="sk-deep", SUPPORT_MODEL="deepseek-chat")
    chosen = (settings.SUPPORT_PROVIDER, settings.OPENAI_BASE_URL, settings.SUPPORT_FALLBACK_MODEL)
    assert chosen == ("openai", "https://api.deepseek.com/v1", "")

    save(owner, "model", "deepseek", SUPPORT_MODEL="deepseek-reasoner")
    assert (settings.OPENAI_API_KEY, settings.SUPPORT_MODEL) == ("sk-deep", "deepseek-reasoner")
    assert "Paste the key" in save(owner, "model", "qwen", SUPPORT_MODEL="qwen-plus").text
    save(owner, "model", "own", OPENAI_BASE_URL="http://127.0.0.1:11434/v1", SUPPORT_MODEL="qwen3")
    assert (settings.OPENAI_API_KEY, settings.SUPPORT_MODEL_TIMEOUT) == ("", 60)


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "refuses the key"), (404, "no such model"), (429, "no credit"), (503, "in trouble")]
)
def test_a_model_is_tested_as_it_is_saved(owner, server, status, advice):
    server.will(Step(fault=status))
    save(owner, "model", "own", OPENAI_BASE_URL=f"{server.url}/v1", SUPPORT_MODEL="qwen3")
    assert advice in outcome(owner, "model")
    assert states(owner)["model"] == "failed"
    assert "qwen3 answers" in probe(owner, "model")


def test_basic_mode_is_a_choice_too(owner):
    configure({"ANTHROPIC_API_KEY": "sk-ant"})
    save(owner, "model", "basic")
    assert not has_model()
    assert "Basic mode answers" in outcome(owner, "model")
    assert states(owner)["model"] == "done"


def test_a_key_that_the_server_sets_is_not_removed_by_basic_mode(owner, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant")
    assert "cannot be changed here" in save(owner, "model", "basic").text


def test_a_mail_provider_needs_only_the_address_and_the_password(owner):
    assert "valid email" in save(owner, "mail", "qq", DEFAULT_FROM_EMAIL="help", password="x").text
    save(owner, "mail", "qq", DEFAULT_FROM_EMAIL="help@qq.com", password="a/b#c@d", reads_mailbox="on")
    sender = (settings.EMAIL_HOST, settings.EMAIL_USE_SSL, settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD)
    assert sender == ("smtp.qq.com", True, "help@qq.com", "a/b#c@d")
    assert settings.SUPPORT_MAILBOX_URL == "imaps://help%40qq.com:a%2Fb%23c%40d@imap.qq.com:993"
    assert "a/b#c@d" not in owner.client.get("/admin/setup/mail/").text


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_saving_the_mail_server_sends_the_owner_a_message(owner):
    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            received.extend(envelope.rcpt_tos)
            return "250 OK"

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    def try_password(password):
        parts = {"scheme": "smtp", "host": "127.0.0.1", "port": smtp.port, "user": "help", "password": password}
        fields = {f"EMAIL_URL-{part}": value for part, value in parts.items()}
        save(owner, "mail", "other", DEFAULT_FROM_EMAIL="help@shop.example", **fields)
        return outcome(owner, "mail")

    received = []
    options = {"authenticator": check, "auth_require_tls": False, "server_hostname": "localhost"}
    smtp = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), **options)
    smtp.start()
    try:
        assert "refuses the login" in try_password("wrong")
        assert "on its way to olga@shop.example" in try_password("right")
    finally:
        smtp.stop()
    assert received == ["olga@shop.example"]


def test_a_colleague_is_invited_in_place(owner):
    save(owner, "team", email="ann@shop.example", role=ensure_role("Agent").pk)
    assert "Pass this link on to ann@shop.example" in outcome(owner, "team")
    assert states(owner)["team"] == "done"


def test_the_widgets_test_looks_at_the_home_page(owner, server, settings):
    server.pages["/"] = "<p>Teapots"
    save(owner, "widget", SUPPORT_WIDGET_ORIGINS=server.url)
    assert f"not on {server.url} yet" in outcome(owner, "widget")
    server.pages["/"] = f"<script src='{settings.SUPPORT_PUBLIC_URL}/widget.js'></script>"
    assert f"The chat is on {server.url}" in probe(owner, "widget")
    settings.SUPPORT_PRIVATE_NETWORKS = []
    assert "own network" in probe(owner, "widget")
    settings.SUPPORT_DEMO = True
    assert "looks at no other site" in probe(owner, "widget")


def download(owner):
    return zipfile.ZipFile(io.BytesIO(owner.client.post("/admin/setup/widget/support-bot.zip").content))


def test_every_download_of_the_plug_in_holds_the_address_and_the_one_secret(owner):
    first, second = download(owner), download(owner)
    assert len(settings.SUPPORT_IDENTITY_SECRET) == 64
    for packed in (first, second):
        preset = packed.read("support-bot/preset.php").decode()
        assert f"'{settings.SUPPORT_IDENTITY_SECRET}'" in preset and f"'{settings.SUPPORT_PUBLIC_URL}'" in preset
    assert gettext.GNUTranslations(first.open("support-bot/support-bot-zh_CN.mo")).gettext("Secret") == "密钥"
    assert settings.SUPPORT_IDENTITY_SECRET not in owner.client.get("/admin/setup/widget/").text


@pytest.mark.parametrize(
    ("named", "allowed"), [("", "https://shop.example"), ("https://a.example", "https://a.example")]
)
def test_the_plug_in_may_show_the_chat_on_the_connected_shop_unless_sites_are_named(owner, named, allowed):
    configure({"WOOCOMMERCE_URL": "https://shop.example/store", "SUPPORT_WIDGET_ORIGINS": named})
    download(owner)
    assert list(settings.SUPPORT_WIDGET_ORIGINS) == [allowed]


def test_the_plug_in_is_for_owners_and_needs_a_sound_secret(owner):
    ensure_role("Supervisor")
    assert Staff("sue", "Supervisor").client.post("/admin/setup/widget/support-bot.zip").status_code == 403
    configure({"SUPPORT_IDENTITY_SECRET": "short"})
    assert "too short" in owner.client.post("/admin/setup/widget/support-bot.zip", follow=True).text


@pytest.mark.parametrize("limit", ["0", "60"])
def test_the_limits_are_asked_for_and_nothing_is_an_answer(owner, limit):
    assert "how much may one customer get" in outcome(owner, "limits")
    assert save(owner, "limits", SUPPORT_GOODWILL_UP_TO="lots").context["form"].errors
    assert states(owner)["limits"] != "done"
    assert save(owner, "limits", SUPPORT_GOODWILL_UP_TO=limit).status_code == 302
    assert (states(owner)["limits"], settings.SUPPORT_GOODWILL_UP_TO) == ("done", int(limit))
