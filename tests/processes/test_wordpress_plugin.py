"""The plug-in in real PHP, with stand-ins for WordPress's functions."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.conf import settings

from orders.models import Customer, Order

SAVED = {"address": "https://support.example.com", "secret": settings.SUPPORT_IDENTITY_SECRET}
ADA = [12, "Ada 林", "ada@example.com"]
TOKEN, SETTINGS_PAGE = "wp_ajax_support_bot_token", "page_for_manage_options"


def wordpress(hook, *, user=(), option=SAVED, form=None):
    command = [
        "php",
        "-d",
        "error_reporting=-1",
        "-d",
        "display_errors=stderr",
        Path(__file__).parent / "wordpress.php",
    ]
    request = json.dumps({"hook": hook, "user": user, "option": option, "form": form})
    php = subprocess.run(command, input=request, capture_output=True, text=True, check=False)
    assert not php.stderr
    return SimpleNamespace(**json.loads(php.stdout))


def get_as(user, client, route):
    answer = wordpress(TOKEN, user=user)
    assert not answer.cacheable
    return client.get(f"/api/v1/{route}", headers={"Authorization": f"Bearer {json.loads(answer.body)['token']}"})


def test_the_token_opens_the_orders_of_the_user_who_is_signed_in(shop, client):
    Order.objects.filter(number="A2024").update(customer=Customer.objects.create(pk="12"))
    assert "A2024" in get_as(ADA, client, "order-list").text


def test_registering_a_guests_address_does_not_open_their_orders(shop, client):
    Order.objects.filter(number="A2024").update(customer=Customer.objects.create(pk=ADA[2], email=ADA[2]))
    assert get_as(ADA, client, "me").json() == {"kind": "customer", "name": "Ada 林"}
    orders = get_as(ADA, client, "order-list")
    assert (orders.status_code, "A2024" in orders.text) == (200, False)
    assert Customer.objects.get(pk="12").email == ""


def test_there_is_no_token_without_a_user_or_a_secret():
    for answer in (wordpress("wp_ajax_nopriv_support_bot_token"), wordpress(TOKEN, user=ADA, option=None)):
        assert json.loads(answer.body) == {"token": None}


def test_the_footer_is_the_same_for_everyone_and_empty_until_set_up():
    footer = wordpress("wp_footer", user=ADA).body
    assert '<script src="https://support.example.com/widget.js" data-token="getSupportToken" defer>' in footer
    assert footer == wordpress("wp_footer").body
    assert wordpress("wp_footer", option=None).body == ""


def test_the_settings_page_keeps_the_secret_and_never_shows_it():
    assert wordpress(SETTINGS_PAGE, option=None, form=SAVED).option == SAVED
    page = wordpress(SETTINGS_PAGE, form={"address": " https://help.example.com/ ", "secret": ""})
    assert page.option == SAVED | {"address": "https://help.example.com"}
    assert ('value="https://help.example.com"' in page.body, SAVED["secret"] in page.body) == (True, False)


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"address": "support.example.com"}, "address"),
        ({"address": 'https://a"><b'}, "address"),
        ({"secret": "x"}, "32"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(mistake, reason):
    page = wordpress(SETTINGS_PAGE, form=SAVED | mistake)
    assert (page.option, reason in page.errors[0]) == (SAVED, True)
