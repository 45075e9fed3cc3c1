from orders.models import ShopConnection
from orders.shops import connected_shop
from orders.shops.lease import leased
from orders.shops.new_settings import notice_new_settings
from orders.shops.sync import sync_if_due
from tests.orders.shops.woocommerce.helpers import sync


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


def test_another_address_is_read_from_the_start_and_stops_the_sync_of_the_old_one(woo, settings):
    sync()
    settings.WOOCOMMERCE_WEBHOOK_SECRET = "another"
    with leased(connected_shop()) as ours:
        assert ours.get().cursor
        settings.WOOCOMMERCE_URL = "https://moved.example"
        notice_new_settings(connected_shop())
        assert not ours.exists()
    assert ShopConnection.objects.values_list("cursor", "synced_at").get() == ({}, None)


def test_a_connection_from_an_earlier_release_keeps_its_place(woo):
    ShopConnection.objects.create(name="woocommerce", cursor={"at": 1})
    notice_new_settings(connected_shop())
    assert ShopConnection.objects.get().cursor == {"at": 1}
