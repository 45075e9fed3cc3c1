import pytest

from orders.models import Order, ShopWrite
from tests.helpers import Chat, exported
from tests.orders.shops.shopify_shop import connected_shopify, let_time_pass, sync

DATES = {"startsAt": "2020-01-01T00:00:00Z", "endsAt": None}
TENTH = {"__typename": "DiscountPercentage", "percentage": 0.1}
DOLLARS = {"amount": "5.0", "currencyCode": "USD"}


def basic(value=TENTH, items="AllDiscountItems", **fields):
    gets = {"appliesOnOneTimePurchase": True, "items": {"__typename": items}, "value": value}
    discount = {"__typename": "DiscountCodeBasic", "customerGets": gets, "minimumRequirement": None}
    discount |= {"usageLimit": None, "asyncUsageCount": 2, "codesCount": {"count": 1}, "appliesOncePerCustomer": False}
    return discount | {"context": {"__typename": "DiscountBuyerSelectionAll"}} | DATES | fields


@pytest.fixture
def shopify(transactional_db, settings):
    with connected_shopify(settings) as shop:
        shop.discounts["TEN"] = basic()
        shop.add_order(shop.ada, {shop.white: 2, shop.mug: 1})
        yield shop


def test_discounts_are_read_with_what_cannot_be_judged_here(shopify):
    minimum = {"__typename": "DiscountMinimumSubtotal", "greaterThanOrEqualToSubtotal": DOLLARS | {"amount": "50.0"}}
    amount = {"__typename": "DiscountAmount", "appliesOnEachItem": False, "amount": DOLLARS}
    shopify.discounts |= {
        "FIVE": basic(amount, minimumRequirement=minimum, usageLimit=2),
        "VIP": basic(items="DiscountProducts", context={"__typename": "DiscountCustomers"}),
        "BOGO": {"__typename": "DiscountCodeBxgy"} | DATES,
    }
    sync()
    assert [{k: v for k, v in code.items() if k != "starts_at"} for code in exported()["discount_codes"]] == [
        {"code": "TEN", "percent": "10.00"},
        {"code": "FIVE", "amount": "5.00", "currency": "USD", "minimum_spend": "50.00", "uses_left": 0},
        {"code": "VIP", "percent": "10.00", "conditions": ["products", "customers"]},
        {"code": "BOGO", "conditions": ["other"]},
    ]


def test_an_app_without_the_scope_goes_on_syncing(shopify):
    shopify.scopes.remove("read_discounts")
    sync()
    assert (len(exported()["orders"]), exported()["discount_codes"]) == (1, [])
    assert "discountNodes" not in shopify.calls


def test_a_forgotten_code_is_refunded_and_a_removal_refunds_what_is_left(shopify, settings):
    settings.SUPPORT_GOODWILL_UP_TO = 10
    sync()
    order = Order.objects.get()
    chat = Chat(order.customer_id)
    for tool, arguments in {
        "apply_discount_code": {"code": "ten"},
        "remove_order_items": {"skus": ["MUG-RED"]},
    }.items():
        chat.decide(chat.propose(tool, order_number=order.number, **arguments))
        let_time_pass()
    assert [each["amount"] for each in exported(order.number)["payments"][1:]] == ["5.50", "9.90"]
    assert set(ShopWrite.objects.values_list("status", flat=True)) == {"done"}
