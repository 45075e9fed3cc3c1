from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command

from orders.common.errors import NotFound
from orders.models import ShippingRate
from orders.shipping import Basket, quote, rates_to
from tests.shops.woocommerce import error


def method(kind, title="Post", enabled=True, **options):
    settings = {name: {"value": value} for name, value in options.items()}
    return {"id": 1, "method_id": kind, "title": title, "enabled": enabled, "settings": settings}


def add_zone(woo, places, *methods):
    key = len(woo.zones) + 1
    locations = [{"type": kind, "code": code} for kind, code in places.items()]
    woo.zones[key] = {"id": key, "name": f"Zone {key}", "order": key, "locations": locations, "methods": methods}


def sync():
    call_command("sync_shop", stdout=(output := StringIO()))
    return output.getvalue()


def fee(country, region="", value=10):
    try:
        return quote(rates=rates_to(country=country, region=region), basket=Basket(Decimal(value), "USD", 100))[0]
    except NotFound:
        return None


def test_the_first_zone_that_holds_a_place_gives_its_rate(woo):
    woo.options["woocommerce_calc_taxes"] = "yes"
    free = method("free_shipping", requires="min_amount", min_amount="50")
    standard, express = method("flat_rate", cost="4,50", tax_status="taxable"), method("flat_rate", "Express", cost="9")
    add_zone(woo, {"country": "DE"}, express, standard, free, method("flat_rate", "Old", False, cost="1"))
    add_zone(woo, {"continent": "EU"}, method("flat_rate", cost="12"), method("local_pickup", cost="0"))
    add_zone(woo, {"country": "FR"}, method("flat_rate", cost="2"))
    add_zone(woo, {"state": "CN:CN2"}, method("flat_rate", cost="7"))
    woo.shipping_methods = [method("flat_rate", cost="30")]
    sync()
    assert [fee("DE"), fee("DE", value=50), fee("FR"), fee("JP")] == [Decimal("4.5"), 0, 12, 30]
    assert [fee("CN", "北京市"), fee("CN", "上海"), fee("CN")] == [7, 30, None]
    rates = {rate.method: (rate.before_tax, rate.free_from) for rate in rates_to(country="DE")}
    assert rates == {"Post": (True, 50), "Express": (False, None)}


@pytest.mark.parametrize(
    ("places", "unread"),
    [
        ({"country": "DE"}, method("flat_rate", cost="2 * [qty]")),
        ({"country": "DE"}, method("flat_rate", cost="2", class_cost_15="10")),
        ({"country": "DE"}, method("table_rate")),
        ({"country": "DE"}, method("free_shipping", requires="both", min_amount="5")),
        ({"country": "DE", "postcode": "27498"}, method("flat_rate", cost="2")),
    ],
)
def test_where_the_shop_states_no_price_none_is_guessed(woo, places, unread):
    add_zone(woo, places, unread)
    woo.shipping_methods = [method("flat_rate", cost="30")]
    assert "Zone 1" in sync()
    assert (fee("DE"), fee("FR")) == (None, 30)


def test_a_country_that_the_shop_does_not_serve_has_no_rate(woo):
    woo.shipping_methods = [method("flat_rate", cost="30")]
    woo.options |= {"woocommerce_allowed_countries": "specific", "woocommerce_specific_allowed_countries": ["FR"]}
    sync()
    assert (fee("DE"), fee("FR")) == (None, 30)


def test_the_owners_rates_stay_and_win_and_a_failure_keeps_the_shops(woo):
    ShippingRate.objects.create(id="mine", zone="Mine", countries=["DE"], fee=1, currency="USD")
    add_zone(woo, {"continent": "EU"}, method("flat_rate", cost="12"))
    sync()
    woo.before = lambda request: request.path == "shipping/zones" and error(500, "broken")
    assert "Shipping rates could not be read" in sync()
    assert (fee("DE"), fee("FR")) == (1, 12)
    woo.before, woo.zones = lambda request: None, {}
    sync()
    assert (fee("DE"), fee("FR")) == (1, None)
