from types import SimpleNamespace

import pytest

from orders.models import Order, ShopConnection
from orders.shops import connected_shop
from orders.shops.base import ShopUnavailable
from orders.shops.fresh import read_order_again
from orders.shops.lease import leased
from orders.shops.new_settings import notice_new_settings
from orders.shops.sync import sync_if_due
from orders.writes.settling import read_and_settle
from support_bot.identity.shop_customers import is_clashing
from support_bot.owner.sources import connecting
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import WooShop


def as_the_worker_does():
    notice_new_settings(connected_shop())
    sync_if_due()
    return ShopConnection.objects.get()


def test_a_corrected_key_is_tried_at_once(woo, settings):
    right, settings.WOOCOMMERCE_SECRET = settings.WOOCOMMERCE_SECRET, "wrong"
    assert as_the_worker_does().error
    woo.requests.clear()
    assert as_the_worker_does().error
    assert not woo.requests

    settings.WOOCOMMERCE_SECRET = right
    assert not as_the_worker_does().error


def test_another_address_stops_the_sync_of_the_old_one(woo, settings):
    sync()
    settings.WOOCOMMERCE_WEBHOOK_SECRET = "another"
    with leased(connected_shop()) as ours:
        assert ours.get().cursor
        settings.WOOCOMMERCE_URL = "https://moved.example"
        notice_new_settings(connected_shop())
        assert not ours.exists()
    assert ShopConnection.objects.values_list("due_at", "rates_read_at", "codes_read_at").get() == (None, None, None)


@pytest.fixture
def elsewhere(woo, settings):
    woo.place(1)
    sync()
    with WooShop() as shop:
        settings.WOOCOMMERCE_URL = shop.url
        yield shop


def test_a_shop_that_has_moved_is_read_from_the_start(woo, elsewhere):
    elsewhere.place(1, date_created_gmt=woo.orders[1]["date_created_gmt"])
    elsewhere.place(2, date_modified_gmt="2020-01-01T00:00:00")
    state = as_the_worker_does()
    assert (state.error, state.address, Order.objects.count()) == ("", elsewhere.url, 2)


def test_a_different_shop_with_the_same_ids_is_neither_read_nor_changed(woo, elsewhere, settings):
    elsewhere.place(1, date_created_gmt="2020-01-01T00:00:00")
    before = Order.objects.values().get()

    assert "looks like a different shop" in as_the_worker_does().error
    assert "looks like a different shop" in next(connecting.try_connection(None)).text
    assert not read_order_again(connected_shop(), "1")
    assert is_clashing(SimpleNamespace(sub="8"))
    assert Order.objects.values().get() == before
    with pytest.raises(ShopUnavailable):
        read_and_settle(connected_shop(), Order.objects.get())
    assert {request.method for request in elsewhere.requests} == {"GET"}

    settings.WOOCOMMERCE_URL = woo.url
    assert not as_the_worker_does().error


def test_disconnecting_does_not_forget_whose_the_orders_are(elsewhere, monkeypatch):
    monkeypatch.setattr(connecting, "configure", lambda texts, by: None)
    connecting.disconnect("woocommerce", by=None)
    assert "looks like a different shop" in as_the_worker_does().error


def test_a_connection_from_an_earlier_release_keeps_its_place(woo):
    ShopConnection.objects.create(name="woocommerce", cursor={"at": 1})
    notice_new_settings(connected_shop())
    assert ShopConnection.objects.get().cursor == {"at": 1}
