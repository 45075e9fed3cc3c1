import time
from types import SimpleNamespace

import jwt
import pytest

from orders.models import Customer
from tests.shopify_proxy import CLIENT_SECRET, SHOP, forwarded

ROUTE = "/api/v1/shops/shopify/token"


@pytest.fixture(autouse=True)
def app(settings):
    settings.SHOPIFY_SHOP, settings.SHOPIFY_CLIENT_SECRET = SHOP, CLIENT_SECRET


def test_the_example_in_shopifys_documentation_is_accepted(client, monkeypatch):
    monkeypatch.setattr("support_bot.api.shopify_proxy.time", SimpleNamespace(time=lambda: 1317327555))
    response = client.get(
        f"{ROUTE}?extra=1&extra=2&shop={SHOP}&logged_in_customer_id=1&path_prefix=%2Fapps%2Fawesome_reviews"
        "&timestamp=1317327555&signature=4c68c8624d737112c91818c11017d24d334b524cb5c2b8ba08daa056f7395ddb"
    )
    assert jwt.decode(response.json()["token"], options={"verify_signature": False})["sub"] == "1"


def test_the_token_is_that_customers_and_is_not_cached(client, db):
    Customer.objects.create(pk="7001", name="Ada")
    response = client.get(ROUTE, forwarded("7001"))
    assert "no-store" in response["Cache-Control"]
    me = client.get("/api/v1/me", headers={"Authorization": f"Bearer {response.json()['token']}"})
    assert me.json() == {"kind": "customer", "name": "Ada"}


def test_someone_who_is_signed_out_gets_no_token(client):
    assert client.get(ROUTE, forwarded("")).json() == {"token": None}


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (dict, "signature"),
        (lambda: forwarded("1") | {"logged_in_customer_id": "2"}, "signature"),
        (lambda: forwarded("1") | {"signature": "签名"}, "signature"),
        (lambda: forwarded("1", shop="other.myshopify.com"), "another shop"),
        (lambda: forwarded("1", timestamp=int(time.time()) - 100), "too old"),
        (lambda: forwarded("1", timestamp=int(time.time()) + 1000), "clock"),
        (lambda: forwarded("1", timestamp="soon"), "clock"),
        (lambda: forwarded("lin@example.com"), "not a number"),
        (lambda: forwarded("2,1") | {"logged_in_customer_id": ["2", "1"]}, "exactly once"),
    ],
)
def test_a_request_that_shopify_does_not_vouch_for_is_refused(client, query, reason):
    response = client.get(ROUTE, query())
    assert (response.status_code, reason in response.json()["detail"]) == (401, True)


def test_an_id_cannot_be_smuggled_in_another_parameter(client):
    signed = forwarded("", a="logged_in_customer_id=7001m=")
    cut_anew = signed | {"a": "", "logged_in_customer_id": "7001", "m": "logged_in_customer_id="}
    assert "exactly once" in client.get(ROUTE, cut_anew).json()["detail"]


@pytest.mark.parametrize("name", ["SHOPIFY_SHOP", "SHOPIFY_CLIENT_SECRET", "SUPPORT_IDENTITY_SECRET"])
def test_a_missing_setting_is_named(client, settings, name):
    setattr(settings, name, "")
    response = client.get(ROUTE, forwarded("1"))
    assert (response.status_code, name in response.json()["detail"]) == (404, True)
