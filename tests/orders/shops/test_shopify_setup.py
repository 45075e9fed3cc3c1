"""Webhooks, and what `doctor` says."""

from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from orders.models import Order
from tests.helpers import deliver_all, exported
from tests.orders.shops.shopify_shop import connected_shopify, sync
from tests.shops.shopify_records import Return, ReturnLineItem, now

ROUTE = "/api/v1/shops/shopify"


@pytest.fixture
def shopify(settings, transactional_db):
    with connected_shopify(settings) as shop:
        shop.add_order(shop.ada, {shop.white: 1})
        yield shop


@pytest.fixture
def notify(shopify, client):
    sync()

    def post(topic, body):
        assert client.post(ROUTE, **shopify.webhook(topic, body)).status_code in (200, 202, 204)
        deliver_all()

    return post


def doctor():
    output = StringIO()
    with suppress(CommandError):
        call_command("doctor", stdout=output)
    return output.getvalue()


def test_a_webhook_is_only_a_hint_to_read_the_order_again(shopify, notify):
    shopify.ship(order := shopify.orders[0])
    notify("orders/updated", {"id": order.id, "cancelled_at": "2026-01-01T00:00:00Z"})
    assert exported("#1001")["status"] == "shipped"


def test_a_return_comes_by_its_own_webhook_as_it_does_not_update_the_order(shopify, notify):
    shopify.ship(order := shopify.orders[0], delivered=now())
    order.returns.append(Return(order, [ReturnLineItem(order.fulfillments[0].parts[0], 1)]))
    for _repeat in range(2):
        notify("returns/request", {"id": order.returns[0].id, "order": {"id": order.id}})
    assert [request["status"] for request in exported("#1001")["returns"]] == ["requested"]


def test_products_and_customers_follow_their_webhooks(shopify, notify):
    shopify.mug.stock, shopify.ada.last = 0, "Lovelace"
    notify("products/update", {"id": shopify.mug.product.id})
    notify("customers/update", {"id": shopify.ada.id})
    assert exported()["products"][1]["variants"][0]["available"] is False
    assert exported()["customers"][0]["name"] == "Ada Lovelace"


@pytest.mark.parametrize(("sees_old_orders", "left"), [(True, 0), (False, 1)])
def test_an_order_is_deleted_only_if_it_cannot_just_be_out_of_sight(shopify, notify, sees_old_orders, left):
    shopify.scopes -= set() if sees_old_orders else {"read_all_orders"}
    notify("orders/delete", {"id": shopify.orders.pop().id})
    assert Order.objects.count() == left


def test_a_webhook_with_another_signature_reads_nothing(shopify, client):
    forged = shopify.webhook("orders/updated", {"id": shopify.orders[0].id}, secret="another")
    assert client.post(ROUTE, **forged).status_code in (401, 403)
    deliver_all()
    assert shopify.calls == []


def test_shopifys_own_example_of_a_signature_is_accepted(shopify, client, settings):
    settings.SHOPIFY_CLIENT_SECRET = "test_secret_key"
    headers = {"X-Shopify-Hmac-Sha256": "B23tXN681gZ0qIWNRrgtzBE9XSDo5yaUu6wfmhu3a7g="}
    assert client.post(ROUTE, b'{"foo": "bar"}', "application/json", headers=headers).status_code < 300


def test_a_subscription_that_shopify_has_deleted_is_reported_and_made_again(shopify):
    shopify.subscriptions.clear()
    sync()
    made = sorted(each["topic"] for each in shopify.subscriptions)
    assert {each["uri"] for each in shopify.subscriptions} == {f"https://help.shop.example{ROUTE}"}
    shopify.subscriptions = [each for each in shopify.subscriptions if each["topic"] != "ORDERS_UPDATED"]
    assert "missing: ORDERS_UPDATED." in doctor()
    sync()
    assert sorted(each["topic"] for each in shopify.subscriptions) == made
    assert "✓ Shopify's webhooks are in place." in doctor()


def test_a_site_without_https_syncs_all_the_same(shopify, settings):
    settings.SUPPORT_PUBLIC_URL = "http://localhost:8000"
    assert "webhooks could not be registered" in sync()
    assert Order.objects.count() == 1


def test_doctor_names_missing_scopes_the_60_day_limit_and_withheld_data(shopify):
    warnings = ["lacks these scopes: write_returns.", "over 60 days old", "withholds buyers' personal data"]
    report = doctor()
    assert not [warning for warning in warnings if warning in report]
    shopify.scopes -= {"write_returns", "read_all_orders"}
    shopify.withholds, shopify.subscriptions = True, []
    report = doctor()
    assert [warning for warning in warnings if warning in report] == warnings
    assert shopify.subscriptions == []


def test_doctor_says_that_the_secret_is_wrong_without_showing_it(shopify, settings):
    settings.SHOPIFY_CLIENT_SECRET = "mistyped-secret"
    report = doctor()
    assert "✗ Shopify answered with HTTP 400: invalid_client" in report
    assert "mistyped-secret" not in report
