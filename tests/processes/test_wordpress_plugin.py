"""The plug-in, packed and uploaded to a real WordPress."""

import re
import subprocess
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from bs4 import BeautifulSoup
from django.conf import settings

from orders.models import Customer, Order
from support_bot.owner.wordpress import php_string, plugin_zip
from tests.shops.wordpress import WordPress, fields_of

ROOT = Path(__file__).parents[2]
ADDRESS, SECRET = "https://support.example.com", settings.SUPPORT_IDENTITY_SECRET
TOKEN = "/wp-admin/admin-ajax.php?action=support_bot_token"
SETTINGS_PAGE = "/wp-admin/options-general.php?page=support-bot"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    download = tmp_path_factory.mktemp("downloads") / "support-bot.zip"
    download.write_bytes(plugin_zip(address=ADDRESS, secret=SECRET))
    with WordPress() as site:
        site.add_plugin(download)
        yield site


@pytest.fixture
def site(installed):
    installed.run("require 'wp-load.php'; delete_option('support_bot');")
    yield installed
    assert [line for line in installed.warnings() if "/plugins/support-bot/" in line] == []


def save(site, *, address=ADDRESS, secret=SECRET, user="owner"):
    owner = site.browser(user)
    form = fields_of(owner.get(SETTINGS_PAGE).text) | {"support_bot[address]": address, "support_bot[secret]": secret}
    return owner.post("/wp-admin/options.php", data=form).text


def get_as_ada(site, client, route):
    answer = site.browser("ada").get(TOKEN)
    assert "no-cache" in answer.headers["Cache-Control"]
    return client.get(f"/api/v1/{route}", headers={"Authorization": f"Bearer {answer.json()['token']}"})


def test_the_token_opens_the_orders_of_the_user_who_is_signed_in(site, shop, client):
    Order.objects.filter(number="A2024").update(customer=Customer.objects.create(pk="2"))
    assert "A2024" in get_as_ada(site, client, "order-list").text


def test_registering_a_guests_address_does_not_open_their_orders(site, shop, client):
    save(site)
    guest = Customer.objects.create(pk="ada@example.com", email="ada@example.com")
    Order.objects.filter(number="A2024").update(customer=guest)
    assert get_as_ada(site, client, "me").json() == {"kind": "customer", "name": "Ada 林"}
    orders = get_as_ada(site, client, "order-list")
    assert (orders.status_code, "A2024" in orders.text) == (200, False)
    assert Customer.objects.get(pk="2").email == ""


def test_there_is_no_token_without_a_user(site):
    assert site.browser().get(TOKEN).json() == {"token": None}


def test_the_widget_is_the_same_for_everyone_and_absent_without_an_address(site):
    def widget_for(user):
        return re.search(r"(?s)window.getSupportToken.*?widget\.js.*?>", site.browser(user).get("/").text)

    tag = BeautifulSoup(widget_for("ada")[0], "html.parser").script
    assert (tag["src"], tag["data-token"]) == (f"{ADDRESS}/widget.js", "getSupportToken")
    assert tag.has_attr("defer")
    assert widget_for("ada")[0] == widget_for(None)[0]
    save(site, address="")
    assert widget_for("ada") is None


def test_a_new_download_replaces_what_was_typed_into_an_older_one(site):
    site.run(
        "require 'wp-load.php'; update_option('support_bot', ['address' => 'https://old.example', 'secret' => '']);"
    )
    assert f"{ADDRESS}/widget.js" in site.browser().get("/").text


def test_the_preset_is_not_served(site):
    assert site.browser().get("/wp-content/plugins/support-bot/preset.php").text == ""


def test_php_reads_any_secret_as_it_is():
    secret = "it's $HOME \\' ?> 密 \\"
    assert subprocess.check_output(["php", "-r", f"echo {php_string(secret)};"], text=True) == secret


def test_the_settings_page_keeps_the_secret_and_never_shows_it(site, shop, client):
    save(site)
    page = save(site, address=" https://help.example.com/ ", secret="")
    assert ('value="https://help.example.com"' in page, SECRET in page) == (True, False)
    assert get_as_ada(site, client, "me").status_code == 200


def test_a_customer_cannot_open_the_settings(site):
    assert site.browser("ada").get(SETTINGS_PAGE).status_code == 403


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"address": "support.example.com"}, "must look like"),
        ({"address": 'https://a"><b'}, "must look like"),
        ({"address": "https://help.example.com", "secret": "x"}, "at least 32"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(site, mistake, reason):
    save(site)
    page = save(site, **mistake)
    assert (reason in page, f'value="{ADDRESS}"' in page) == (True, True)


def test_a_chinese_owner_reads_chinese(site):
    assert "密钥至少需要 32 个字符。" in save(site, secret="x", user="chinese-owner")


def test_every_text_is_translated():
    folder = ROOT / "support_bot/owner/wordpress"
    texts = re.findall(r"\('([^']+)', 'support-bot'\)", (folder / "support-bot.php").read_text())
    with (folder / "support-bot-zh_CN.po").open("rb") as file:
        assert set(texts) - {message.id for message in read_po(file) if message.string} == set()
    assert "Secret" in texts
