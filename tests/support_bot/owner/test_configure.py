"""Stored settings, through the `configure` command."""

from io import StringIO

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils import timezone, translation

from orders.common.encryption import encrypt_again
from support_bot.models import SettingChange, StoredSetting
from support_bot.ops import stored_settings

pytestmark = pytest.mark.usefixtures("configurable")
WOOCOMMERCE = ("WOOCOMMERCE_URL=https://shop.example", "WOOCOMMERCE_KEY=ck_hush", "WOOCOMMERCE_SECRET=cs_hush")


def configure(*pairs):
    output = StringIO()
    call_command("configure", *pairs, stdout=output)
    return output.getvalue()


def test_a_setting_takes_effect_and_can_go_back_to_its_default(client):
    configure("SUPPORT_SHOP_NAME=Heron = Pottery", "SUPPORT_RETURN_DAYS=14")
    assert "Heron = Pottery" in client.get("/").text
    assert "Heron = Pottery" in client.get("/admin/login/").text
    assert "SUPPORT_RETURN_DAYS=14  # stored" in configure()

    configure("SUPPORT_RETURN_DAYS=")
    assert settings.SUPPORT_RETURN_DAYS == 30
    assert list(SettingChange.objects.filter(name="SUPPORT_RETURN_DAYS").values_list("old", "new")) == [
        ("14", ""),
        ("", "14"),
    ]


def test_a_browser_keeps_the_colour_only_until_it_changes(client):
    first = client.get("/theme.css")
    again = {"If-None-Match": first["ETag"]}
    assert (first["Cache-Control"], client.get("/theme.css", headers=again).status_code) == ("no-cache", 304)
    configure("SUPPORT_SHOP_COLOR=#112233")
    assert "#112233" in client.get("/theme.css", headers=again).text


def test_djangos_own_settings_follow():
    assert str(timezone.get_default_timezone()) == "UTC"
    configure(
        "SUPPORT_TIME_ZONE=Europe/Dublin", "SUPPORT_LANGUAGE=zh-cn", "EMAIL_URL=smtp+tls://me:pw@mail.example:587"
    )
    translation.deactivate()
    assert (str(timezone.get_default_timezone()), translation.gettext("Owner")) == ("Europe/Dublin", "店主")
    assert (settings.EMAIL_HOST, settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL) == ("mail.example", True, False)

    configure("EMAIL_URL=smtp+ssl://me:pw@mail.example:465")
    assert (settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL) == (False, True)


def test_a_change_by_another_process_is_noticed():
    StoredSetting.objects.create(name="SUPPORT_RETURN_DAYS", text="9")
    stored_settings.refresh_settings()
    assert settings.SUPPORT_RETURN_DAYS == 9


@pytest.mark.parametrize(
    "bad",
    [
        "SUPPORT_TIME_ZONE=Mars/Base",
        "SUPPORT_SHOP_COLOR=red",
        "SUPPORT_OPENING_HOURS=often",
        "SUPPORT_PROVIDER=nobody",
        "SUPPORT_CHANGES_OFF=fly",
        "SUPPORT_PLUGINS=os",
        "SUPPORT_TRANSIT_DAYS=9999999",
        "SUPPORT_SHOP_NAME=Heron\nBcc: all@example.com",
        "DEFAULT_FROM_EMAIL=help",
        "SUPPORT_STAFF_EMAILS=ann@shop.example,bob",
        "SUPPORT_MODEL_TIMEOUT=1e300",
        "SUPPORT_PRIVATE_NETWORKS=127.0.0.1",
        "SUPPORT_WEBHOOK_URL=somewhere",
        "SECRET_KEY=mine",
        "SUPPORT_SHOP_NAME=Caf\udce9",
        "SUPPORT_SHOP_NAME=" + "x" * 10_001,
        "SUPPORT_MODEL_FIELDS=" + "[" * 9000,
    ],
    ids=lambda pair: ascii(pair[:30]),
)
def test_one_bad_value_is_named_and_nothing_is_stored(bad):
    with pytest.raises(CommandError, match=f"^{bad.partition('=')[0]}: "):
        configure("SUPPORT_RETURN_DAYS=4321", bad)
    assert (StoredSetting.objects.count(), SettingChange.objects.count(), settings.SUPPORT_RETURN_DAYS) == (0, 0, 30)


def test_settings_that_need_each_other_are_stored_only_together():
    with pytest.raises(CommandError, match="WECHAT_TOKEN: It must be set with"):
        configure("WECHAT_APP_ID=wx1")


def test_a_second_shop_can_only_take_the_place_of_the_first():
    configure(*WOOCOMMERCE)
    with pytest.raises(CommandError, match=r"^SHOPIFY_SHOP: Only one shop"):
        configure("SHOPIFY_SHOP=heron.myshopify.com")
    configure("SHOPIFY_SHOP=heron.myshopify.com", "WOOCOMMERCE_URL=")


def test_the_environment_wins(monkeypatch):
    configure("SUPPORT_SHOP_COLOR=#445566")
    monkeypatch.setenv("SUPPORT_SHOP_COLOR", "#112233")
    stored_settings.refresh_settings()
    assert settings.SUPPORT_SHOP_COLOR == "#112233"
    with pytest.raises(CommandError, match=r"^SUPPORT_SHOP_COLOR: The server's environment"):
        configure("SUPPORT_SHOP_COLOR=#778899")


def test_a_shops_own_settings_module_wins(settings):
    settings.TIME_ZONE, settings.EMAIL_BACKEND = "Asia/Tokyo", "anymail.backends.test.EmailBackend"
    stored_settings.set_by_the_module.cache_clear()
    configure("SUPPORT_RETURN_DAYS=5")
    assert (settings.TIME_ZONE, settings.EMAIL_BACKEND) == ("Asia/Tokyo", "anymail.backends.test.EmailBackend")
    with pytest.raises(CommandError, match=r"^SUPPORT_TIME_ZONE: .*\nEMAIL_URL: "):
        configure("SUPPORT_TIME_ZONE=UTC", "EMAIL_URL=smtp://mail.example")


def test_a_secret_is_neither_stored_in_the_clear_nor_shown():
    output = configure(*WOOCOMMERCE) + configure()
    assert settings.WOOCOMMERCE_SECRET == "cs_hush"
    assert "hush" not in f"{output}{list(StoredSetting.objects.values())}{list(SettingChange.objects.values())}"


def test_a_secret_is_forgotten_when_its_address_changes():
    configure(*WOOCOMMERCE)
    configure("WOOCOMMERCE_URL=https://shop.example/")
    assert settings.WOOCOMMERCE_SECRET == "cs_hush"

    output = configure("WOOCOMMERCE_URL=https://other.example", "WOOCOMMERCE_KEY=ck_new")
    assert (settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET) == ("ck_new", "")
    assert "WOOCOMMERCE_SECRET is forgotten" in output


def test_a_secret_that_cannot_be_read_for_now_is_forgotten_too(settings):
    configure(*WOOCOMMERCE)
    former, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    configure("WOOCOMMERCE_URL=https://other.example")
    settings.SECRET_KEY = former
    assert stored_settings.stored_texts() == {"WOOCOMMERCE_URL": "https://other.example"}


def test_a_secret_in_the_environment_cannot_be_sent_to_a_stored_address(monkeypatch):
    configure("ANTHROPIC_BASE_URL=https://other.example")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-servers")
    stored_settings.refresh_settings()
    assert settings.ANTHROPIC_BASE_URL == "https://api.anthropic.com"
    with pytest.raises(CommandError, match=r"^ANTHROPIC_BASE_URL: "):
        configure("ANTHROPIC_BASE_URL=https://third.example")


def test_secrets_move_to_a_new_secret_key_and_count_as_unset_without_the_old_one(settings):
    configure(*WOOCOMMERCE)
    former, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    assert stored_settings.stored_texts() == {"WOOCOMMERCE_URL": "https://shop.example"}

    settings.SECRET_KEY_FALLBACKS = [former]
    encrypt_again()
    settings.SECRET_KEY_FALLBACKS = []
    assert stored_settings.stored_texts()["WOOCOMMERCE_SECRET"] == "cs_hush"


def test_the_list_says_which_stored_value_cannot_be_read():
    StoredSetting.objects.create(name="SUPPORT_RETURN_DAYS", text="soon")
    assert "SUPPORT_RETURN_DAYS=30  # default, as the stored value cannot be read" in configure()
