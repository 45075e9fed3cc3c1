"""Settings in admin. A form is posted as a browser would post it."""

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st

from orders.common.settings import SECTIONS, SETTINGS
from support_bot.models import SettingChange, StoredSetting
from support_bot.owner.configuring import configure
from support_bot.owner.controls.hours import Shift, text_of, week_in
from tests.helpers import Staff

pytestmark = pytest.mark.usefixtures("configurable", "names")
WOOCOMMERCE = {"WOOCOMMERCE_URL": "https://shop.example", "WOOCOMMERCE_KEY": "ck_hush", "WOOCOMMERCE_SECRET": "cs_hush"}
SENDER = "smtp+tls://help%40shop.example:hush%2F1@mail.example:587"


class OpenPage:
    def __init__(self, staff, section):
        self.client, self.path = staff.client, f"/admin/settings/{section}/"
        self.show(self.client.get(self.path))

    def show(self, response):
        self.html, self.soup = response.text, BeautifulSoup(response.text, "html.parser")
        self.problems = " ".join(each.text for each in self.soup.select(".problem"))
        return self

    def filled_in(self):
        data = {}
        for each in self.soup.select(".owner-page [name]:not([disabled], fieldset[disabled] *)"):
            if each.name == "select":
                value = (each.select_one("[selected]") or each.option)["value"]
            elif each.name == "textarea":
                value = each.text.removeprefix("\n").replace("\n", "\r\n")
            elif each["type"] == "checkbox":
                value = each.get("value", "on") if each.has_attr("checked") else None
            else:
                value = each.get("value", "")
            data.setdefault(each["name"], []).extend([] if value is None else [value])
        return data

    def save(self, typed=None):
        return self.show(self.client.post(self.path, self.filled_in() | (typed or {}), follow=True))


@pytest.fixture
def owner(configurable):
    return Staff("olive", "Owner")


def test_only_an_owner_gets_in(owner):
    supervisor = Staff("sue", "Supervisor").client
    for path in ("", "rules/", "changes/"):
        assert owner.client.get(f"/admin/settings/{path}").status_code == 200
        assert supervisor.get(f"/admin/settings/{path}").status_code == 403
    assert supervisor.post("/admin/settings/rules/", {"SUPPORT_RETURN_DAYS": "1"}).status_code == 403
    assert owner.client.get("/admin/settings/nothing/").status_code == 404


def test_saving_an_untouched_page_changes_nothing_and_no_page_shows_a_secret_or_a_variable(owner):
    configure(
        WOOCOMMERCE
        | {"EMAIL_URL": SENDER, "SUPPORT_MAILBOX_URL": "imaps://me:hush@mail.example/In%20box"}
        | {"SUPPORT_OPENING_HOURS": "sat-tue 9:00-24:00,Wed 10:00-12:00, Wed 13:00-15:00", "SUPPORT_VISITORS": "yes"}
        | {"SUPPORT_TIME_ZONE": "PRC", "SUPPORT_CURRENCY": "dem", "SUPPORT_SHOP_COLOR": "#AABBCC"}
        | {"SUPPORT_CHANGES_OFF": "request_return, cancel_order", "SUPPORT_RETURN_INSTRUCTIONS": "One.\nTwo. "}
        | {"SUPPORT_IMAGE_HOSTS": "a.example, b.example", "SUPPORT_MODEL_HEADERS": '{"X-Key": "hush"}'}
    )
    for name in SECTIONS:
        page = OpenPage(owner, name).save()
        assert "Nothing was changed." in page.html, (name, page.problems)
        assert "hush" not in page.html
        assert not [each for each in SETTINGS if each in page.soup.text]


def test_each_kind_of_control_saves(owner):
    hours = {f"SUPPORT_OPENING_HOURS-{day}": "on" for day in ("mon", "tue", "sat")}
    hours |= {"SUPPORT_OPENING_HOURS-sat-start": ["10:00", "14:00", ""]}
    hours |= {"SUPPORT_OPENING_HOURS-sat-end": ["12:00", "16:00", ""]}
    OpenPage(owner, "shop").save(hours | {"SUPPORT_TIME_ZONE": "Europe/Dublin", "SUPPORT_CURRENCY": "EUR"})
    OpenPage(owner, "rules").save({"SUPPORT_CHANGES_OFF": ["cancel_order"], "SUPPORT_RETURN_DAYS": "14"})
    OpenPage(owner, "chat").save({"SUPPORT_VISITORS": [], "SUPPORT_IMAGE_HOSTS": "a.example\r\nb.example"})

    assert settings.SUPPORT_OPENING_HOURS == "Mon-Tue 09:00-18:00, Sat 10:00-12:00, Sat 14:00-16:00"
    assert (settings.TIME_ZONE, settings.SUPPORT_CURRENCY, settings.SUPPORT_RETURN_DAYS) == ("Europe/Dublin", "EUR", 14)
    assert (settings.SUPPORT_CHANGES_OFF, settings.SUPPORT_VISITORS) == (["cancel_order"], False)
    assert settings.SUPPORT_IMAGE_HOSTS == ["a.example", "b.example"]

    OpenPage(owner, "rules").save({"SUPPORT_CHANGES_OFF": [], "SUPPORT_RETURN_DAYS": ""})
    assert (settings.SUPPORT_CHANGES_OFF, settings.SUPPORT_RETURN_DAYS) == ([], 30)


clock = st.times().map(lambda time: f"{time:%H:%M}")


@given(st.lists(st.lists(st.builds(Shift, clock, clock), max_size=2), min_size=7, max_size=7))
def test_any_week_is_read_back_as_it_was_entered(week):
    assert week_in(text_of(week)) == week


@pytest.mark.parametrize(
    ("section", "typed", "problem"),
    [
        ("shop", {"SUPPORT_OPENING_HOURS-mon": "on", "SUPPORT_OPENING_HOURS-mon-end": ""}, "a time to close"),
        ("shop", {"SUPPORT_SHOP_NAME": "Heron", "SUPPORT_RETENTION_DAYS": "-1"}, "whole number"),
        ("shop", {"SUPPORT_SHOP_NAME": "x" * 10_001}, "at most"),
        ("model", {"SUPPORT_MODEL_FIELDS": "[", "ANTHROPIC_API_KEY": "hush"}, "JSON"),
        ("wechat", {"WECHAT_APP_SECRET": "hush"}, "with the other WeChat settings"),
        ("email", {"EMAIL_URL-host": "a/b", "EMAIL_URL-password": "hush"}, "server's name"),
        ("email", {"EMAIL_URL-host": "mail.example", "EMAIL_URL-port": "99999"}, "port"),
        ("email", {"EMAIL_URL-host": "mail.example", "EMAIL_URL-scheme": "filemail"}, "encrypted"),
        ("email", {"EMAIL_URL-host": "mail.example", "EMAIL_URL-user": "me"}, "Give the password"),
        ("email", {"SUPPORT_MAILBOX_URL-host": "mail.example"}, "user name"),
        ("woocommerce", {"WOOCOMMERCE_URL": "https://inside.example"}, "own network"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_saved_or_sent_back(owner, section, typed, problem):
    page = OpenPage(owner, section).save(typed)
    assert problem in page.problems
    assert "hush" not in page.html
    assert not page.soup.select("details:not([open]) .problem")
    assert not StoredSetting.objects.exists()


def test_a_problem_with_another_pages_setting_is_named_by_its_label(owner):
    configure({"SUPPORT_SPEND_PER_DAY": "5"})
    page = OpenPage(owner, "model").save({"SUPPORT_MODEL": "unheard-of"})
    assert "Daily spend on the model: The price of unheard-of" in page.problems


def test_what_the_server_sets_is_shown_and_cannot_be_changed(owner, monkeypatch):
    monkeypatch.setenv("SUPPORT_MODEL", "claude-haiku-5-5")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hush")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://me:hush@gateway.example")
    page = OpenPage(owner, "model")
    disabled = {each["name"]: each.get("value") for each in page.soup.select("input[disabled]")}
    assert disabled == {"SUPPORT_MODEL": "claude-haiku-5-5", "ANTHROPIC_API_KEY": None, "ANTHROPIC_BASE_URL": None}
    assert "The server sets this" in page.html

    page.save({"SUPPORT_MODEL": "other", "ANTHROPIC_BASE_URL": "https://shop.example", "SUPPORT_EFFORT": "low"})
    assert list(StoredSetting.objects.values_list("name", flat=True)) == ["SUPPORT_EFFORT"]


def test_a_secret_can_be_removed_and_is_forgotten_with_its_address(owner):
    configure(WOOCOMMERCE)
    page = OpenPage(owner, "woocommerce").save({"WOOCOMMERCE_KEY-remove": "on"})
    assert (settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET) == ("", "cs_hush")
    assert "forgotten" not in page.html

    page.save({"WOOCOMMERCE_URL": "https://other.example", "WOOCOMMERCE_KEY": "ck_new"})
    assert (settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET) == ("ck_new", "")
    assert "“Consumer secret” was forgotten" in page.html


def test_a_mail_password_is_kept_only_for_the_same_server(owner):
    typed = {"host": "Mail.example", "user": "help@shop.example", "password": "hush/1"}
    page = OpenPage(owner, "email").save({f"EMAIL_URL-{part}": text for part, text in typed.items()})
    assert settings.EMAIL_URL == SENDER

    page.save({"EMAIL_URL-user": "care@shop.example"})
    assert (settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD) == ("care@shop.example", "hush/1")

    for moved in ({"EMAIL_URL-host": "other.example"}, {"EMAIL_URL-scheme": "smtp"}, {"EMAIL_URL-port": "25"}):
        assert "Type the password again" in OpenPage(owner, "email").save(moved).problems

    page.save({"EMAIL_URL-scheme": "smtp+ssl", "EMAIL_URL-password": "new"})
    assert (settings.EMAIL_USE_SSL, settings.EMAIL_PORT) == (True, 465)

    page.save({"EMAIL_URL-host": ""})
    assert settings.EMAIL_URL == ""


def test_two_owners_do_not_undo_each_other(owner):
    other = Staff("omar", "Owner")
    for section, ours, theirs in [
        ("rules", {"SUPPORT_RETURN_DAYS": "14"}, {"SUPPORT_CHANGES_OFF": ["cancel_order"]}),
        ("chat", {"SUPPORT_IMAGE_HOSTS": "a.example"}, {"SUPPORT_VISITORS": []}),
        ("email", {"SUPPORT_MAIL_REPLIES": "send"}, {"EMAIL_URL-host": "mail.example"}),
    ]:
        page = OpenPage(owner, section)
        OpenPage(other, section).save(theirs)
        page.save(ours)
    assert StoredSetting.objects.count() == SettingChange.objects.count() == 6


def test_a_key_is_not_sent_to_an_address_that_changed_while_the_page_was_open(owner):
    configure(WOOCOMMERCE)
    page = OpenPage(owner, "woocommerce")
    configure({"WOOCOMMERCE_URL": "https://other.example"})
    assert "Open the page again" in page.save({"WOOCOMMERCE_KEY": "ck_new"}).problems
    assert settings.WOOCOMMERCE_KEY == ""


def test_the_record_says_who_changed_what_in_plain_words(owner):
    configure(WOOCOMMERCE | {"SUPPORT_SHOP_NAME": "<b>Heron</b>"})
    OpenPage(owner, "chat").save({"SUPPORT_VISITORS": []})
    record = [" ".join(each.text.split()) for each in OpenPage(owner, "changes").soup.select("article")]
    assert "Let visitors chat On → Off" in record[0]
    assert record[0].endswith("olive")
    assert any("Juniper Home → <b>Heron</b>" in each for each in record)
    assert "hush" not in str(record)
