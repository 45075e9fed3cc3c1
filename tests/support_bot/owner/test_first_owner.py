import time
from io import StringIO
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from orders.common.errors import Refused
from support_bot.lib.logs import fit_to_log
from support_bot.management.commands import serve
from support_bot.owner.first_owner import create_first_owner, first_link

ACCOUNT = {
    "email": "Olga@Shop.example",
    "password1": "a long teapot",
    "password2": "a long teapot",
    "SUPPORT_PUBLIC_URL": "https://help.shop.example",
}


@pytest.fixture
def link(configurable, settings):
    settings.ALLOWED_HOSTS = ["127.0.0.1", "help.shop.example", "testserver"]
    return urlsplit(first_link(port=8000)).path


def test_serve_prints_the_link_only_while_there_is_no_staff(link, monkeypatch):
    monkeypatch.setattr(serve, "require_production_settings", lambda: None)
    monkeypatch.setattr(serve, "WebServer", lambda **options: type("Idle", (), {"run": lambda self: None})())

    def printed():
        call_command("serve", "--port", "8123", stdout=(out := StringIO()))
        return out.getvalue()

    assert "http://help.shop.example:8123/admin/password/owner." in printed()
    User.objects.create(username="left", is_staff=True, is_active=False)
    assert "/admin/" not in printed()


def test_the_link_makes_an_owner_and_settles_the_address_once(link, client, settings):
    assert 'value="http://testserver"' in client.get(link).text
    assert client.post(link, ACCOUNT, follow=True).redirect_chain[-1][0] == "/admin/setup/shop/"
    owner = User.objects.get()
    assert (owner.username, owner.groups.get().name, owner.is_superuser) == ("olga@shop.example", "Owner", False)
    assert owner.check_password("a long teapot")
    assert settings.SUPPORT_PUBLIC_URL == "https://help.shop.example"
    assert client.post(link, ACCOUNT | {"email": "eve@shop.example"}).status_code == 410
    with pytest.raises(Refused):
        create_first_owner(email="eve@shop.example", password="a long teapot")
    assert User.objects.count() == 1


def test_an_old_or_altered_link_opens_nothing(link, client, monkeypatch):
    assert client.post(f"{link[:-3]}/", ACCOUNT).status_code == 410
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.post(link, ACCOUNT).status_code == 410
    assert not User.objects.exists()


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"password1": "password", "password2": "password"}, "too common"),
        ({"password2": "another teapot"}, "match"),
        ({"SUPPORT_PUBLIC_URL": "https://www.shop.example"}, "does not answer at that address"),
        ({"SUPPORT_PUBLIC_URL": "https://help.shop.example/admin"}, "must look like"),
        ({"SUPPORT_PUBLIC_URL": "help"}, "must look like"),
        ({"SUPPORT_PUBLIC_URL": ""}, "must look like"),
    ],
)
def test_a_mistake_is_named_and_uses_nothing_up(link, client, mistake, reason):
    assert reason in client.post(link, ACCOUNT | mistake).text
    assert not User.objects.exists()


def test_the_token_stays_out_of_logs(link, client):
    assert fit_to_log(f"Gone: {link}") == "Gone: /admin/password/[redacted]"
    assert client.get(link).headers["Referrer-Policy"] == "strict-origin"
