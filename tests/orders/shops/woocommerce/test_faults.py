from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from redis import RedisError

from orders.common.cache import shared_cache
from orders.models import Customer, Order, UnreadableRecord
from orders.shops import connected_shop
from orders.shops.fresh import read_order_again
from support_bot.chat.fresh_orders import get_fresh_order
from support_bot.ops.diagnosis import review_settings, try_shop
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import error

FATAL = error(500, "internal_server_error", "There has been a critical error.")


def stored_and_listed():
    listed = UnreadableRecord.objects.values_list("shop_id", flat=True)
    return sorted(Order.objects.values_list("number", flat=True)), sorted(listed)


def ask_about(number):
    Order.objects.update(read_at=timezone.now() - timedelta(minutes=5))
    return get_fresh_order(customer=Customer.objects.get(), number=number)[1]


@pytest.mark.parametrize("broken", [["orders/2/refunds"], ["orders", "orders/2"]])
def test_an_order_that_the_shop_breaks_on_is_listed_and_stops_nothing(woo, broken):
    for key in (1, 2, 3):
        woo.place(key)
    woo.refund(2, {"amount": "1.00"})
    woo.before = lambda request: FATAL if request.path in broken and "_fields" not in request.query else None
    woo.orders[2]["date_modified_gmt"] = woo.orders[1]["date_modified_gmt"]  # Later syncs find it only in our list.
    for _ in range(2):
        woo.webhooks.clear()
        assert "critical error" in sync()
        assert stored_and_listed() == (["1", "3"], ["2"]) and woo.webhooks
    woo.before = lambda request: None
    sync()
    assert stored_and_listed() == (["1", "2", "3"], [])


@pytest.mark.parametrize(
    "is_down",
    [
        lambda woo, path: path == "payment_gateways",
        lambda woo, path: woo.sent("GET", "refunds"),
        lambda woo, path: path == "orders/1/refunds" or woo.sent("GET", "orders/1"),
    ],
)
def test_an_outage_stops_the_sync_and_blames_no_order(woo, is_down):
    woo.place(1)
    woo.refund(1, {"amount": "1.00"})
    woo.before = lambda request: FATAL if is_down(woo, request.path) else None
    with pytest.raises(CommandError, match="500"):
        sync()
    assert stored_and_listed() == ([], [])


@pytest.mark.parametrize("code", ["rest_disabled", "rest_no_route", "firewall_invalid_id"])
def test_only_woocommerces_own_404_means_deleted(woo, code):
    woo.place(1)
    sync()
    woo.before = lambda request: error(404, code)
    assert "last checked" in ask_about("1")
    woo.before = lambda request: error(404, "woocommerce_rest_shop_order_invalid_id")
    assert connected_shop().read_order("1") is None


def test_a_waiting_customer_is_spared_the_gateways_and_not_told_that_a_working_shop_is_down(woo):
    woo.place(1)
    sync()
    assert not ask_about("1") and len(woo.sent("GET", "payment_gateways")) == 1
    woo.touch(1, status="packing")
    assert "could not confirm" in ask_about("1")


def test_a_line_that_the_format_cannot_hold_is_named(woo):
    woo.place(1)["line_items"][0]["quantity"] = 1.5
    woo.place(2)["line_items"][0] |= {"total": "-5.00", "subtotal": "-5.00", "total_tax": "0"}
    assert sync().count('"Pot & Kettle" needs a whole quantity') == 2


def test_doctor_names_what_keeps_the_shop_from_reaching_the_chat(woo, settings):
    settings.SUPPORT_PUBLIC_URL = "http://localhost:8000"
    settings.SUPPORT_IDENTITY_SECRET, settings.SUPPORT_WIDGET_ORIGINS = "", []
    sync()
    report = " ".join(finding.text for finding in [*try_shop(), *review_settings()])
    assert "no other machine" in report and "are active" not in report
    assert "SUPPORT_IDENTITY_SECRET" in report and "SUPPORT_WIDGET_ORIGINS" in report


def test_the_shop_is_read_while_redis_is_down(woo, monkeypatch):
    def fail(*arguments):
        raise RedisError

    monkeypatch.setattr(shared_cache(), "get", fail)
    monkeypatch.setattr(shared_cache(), "set", fail)
    woo.place(1)
    sync()
    assert read_order_again(connected_shop(), "1")
