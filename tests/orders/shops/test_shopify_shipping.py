from decimal import Decimal

import pytest

from orders.common.errors import NotFound
from orders.models import ShippingRate
from orders.shipping import Basket, quote, rates_to
from tests.orders.shops.shopify_shop import connected_shopify, sync
from tests.shops.shopify_graphql import connection


@pytest.fixture
def shopify(settings, transactional_db):
    with connected_shopify(settings) as shop:
        yield shop


def method(name, fee, *, kg=(None, None), spend=(None, None)):
    conditions = []
    for operator, weight, amount in zip(("GREATER_THAN_OR_EQUAL_TO", "LESS_THAN_OR_EQUAL_TO"), kg, spend, strict=True):
        if weight is not None:
            criteria = {"__typename": "Weight", "unit": "KILOGRAMS", "value": weight}
            conditions.append({"field": "TOTAL_WEIGHT", "operator": operator, "conditionCriteria": criteria})
        if amount is not None:
            criteria = {"__typename": "MoneyV2", "amount": amount}
            conditions.append({"field": "TOTAL_PRICE", "operator": operator, "conditionCriteria": criteria})
    fixed = {"__typename": "DeliveryRateDefinition", "price": {"amount": fee, "currencyCode": "USD"}}
    provider = fixed if fee else {"__typename": "DeliveryParticipant"}
    return {"name": name, "active": True, "rateProvider": provider, "methodConditions": conditions}


def zone(country, *methods, provinces=()):
    place = {
        "code": {"countryCode": country, "restOfWorld": not country},
        "provinces": [{"name": n} for n in provinces],
    }
    return {"zone": {"name": country or "World", "countries": [place]}, "methodDefinitions": connection(list(methods))}


def fee(country, region="", value=10, grams=100):
    return quote(rates=rates_to(country=country, region=region), basket=Basket(Decimal(value), "USD", grams))[0]


def test_fixed_prices_are_read_by_weight_and_with_free_shipping(shopify):
    bands = method("Economy", "4.9", kg=(0, 2)), method("Economy", "19.9", kg=(2, 30))
    home = zone("US", *bands, method("Express", "25"), method("Free", "0.0", spend=("50", None)), provinces=["Ohio"])
    others = [zone(code, method("Post", "9")) for code in ("FR", "DE", "NL", "BE")]
    shopify.zones = [zone(None, method("Air", "30")), *others, home]
    sync()
    assert [fee("US", "OH"), fee("US", "Ohio", grams=2500), fee("US", "OH", value=50)] == [
        Decimal("4.9"),
        Decimal("19.9"),
        0,
    ]
    assert (fee("US", "OH", grams=40_000), fee("France"), fee("JP")) == (25, 9, 30)
    for region, message in {"": "province or state", "Alaska": "no shipping rate"}.items():
        with pytest.raises(NotFound, match=message):
            fee("US", region)


def test_what_is_no_fixed_price_is_named_and_no_wider_zone_stands_in(shopify):
    odd = method("UPS", None), method("Heavy", "9", kg=(5, None)), method("Small", "3", spend=("0", "20"))
    shopify.zones = [zone("DE", *odd), zone(None, method("Air", "30"))]
    output = sync()
    assert all(f"DE: “{name}” has no fixed price" in output for name in ("UPS", "Heavy", "Small"))
    with pytest.raises(NotFound):
        fee("DE")


def test_no_rate_is_given_where_it_depends_on_the_goods_or_cannot_be_seen(shopify):
    shopify.zones = [zone("DE", method("Post", "9"))]
    shopify.profiles.append(shopify.profiles[0] | {"default": False, "productVariantsCount": {"count": 3}})
    assert "differ by product" in sync()
    shopify.scopes.remove("read_shipping")
    assert "lacks the read_shipping scope" in sync() and not ShippingRate.objects.exists()
