import random
from decimal import Decimal

import pytest
from django.core.management import CommandError

from orders.models import Customer, Order, Variant
from orders.shops import connected_shop
from orders.shops.base import ShopUnavailable
from orders.shops.woocommerce import client
from tests.helpers import Chat, deliver_all, exported
from tests.orders.shops.woocommerce.helpers import sync
from tests.recorder import Recorder
from tests.shops.woocommerce import HOME, KETTLE, LARGE, MEDIUM, SMALL, SPOON, ago, item, marks


def statuses():
    return dict(Order.objects.values_list("number", "status"))


def test_an_order_comes_with_what_was_charged_and_paid(woo):
    paid = {"transaction_id": "ch_1", "date_paid_gmt": "2026-01-09T10:00:00"}
    woo.place(1, off="0.4", number="A-1", email="typed@example.com", **paid)
    refund = woo.refund(1, {"amount": "2.00"})[1]
    refund["date_created_gmt"] = "2026-01-10T10:00:00"
    sync()
    order = exported("A-1")
    assert (order["customer"], order["total"], order["discount"]) == ("8", "62.89", "35.99")
    assert [(line["name"], line["unit_price"], line["total"]) for line in order["lines"]] == [
        ("Pot & Kettle", "60.00", "38.61"),
        ("Socks", "9.99", "19.28"),
    ]
    assert order["payments"] == [
        {"kind": "payment", "amount": "62.89", "method": "acme", "id": "ch_1", "at": "2026-01-09T10:00:00Z"},
        {"kind": "refund", "amount": "2.00", "method": "acme", "id": str(refund["id"]), "at": "2026-01-10T10:00:00Z"},
    ]
    assert Customer.objects.get().email == "ada@example.com"


def test_a_negative_fee_is_a_discount_that_the_lines_share(woo):
    woo.rates = []
    woo.place(1, fee_lines=[{"total": "-30.00", "total_tax": "0"}, {"total": "2.00", "total_tax": "0"}])
    sync()
    order = exported("1")
    assert (order["discount"], [line["total"] for line in order["lines"]]) == ("30.00", ["39.99", "19.98"])


def test_the_lines_add_up_whatever_the_fee_and_whether_prices_include_tax(woo):
    dice = random.Random(7)
    for key in range(1, 41):
        units = {each: dice.randint(1, 4) for each in dice.sample([KETTLE, SPOON, SMALL, MEDIUM], 3)}
        fee = {"total": str(Decimal(-dice.randint(1, 2000)) / 100), "total_tax": "0"}
        woo.place(key, units, fee_lines=[fee], prices_include_tax=key % 2 == 0)
    sync()
    for order in exported()["orders"]:
        assert sum(Decimal(line["total"]) for line in order["lines"]) + 5 == Decimal(order["total"])
        assert order["tax"] == woo.orders[int(order["number"])]["total_tax"]
        assert order.get("tax_included", False) == (int(order["number"]) % 2 == 0)


def test_a_line_is_digital_if_its_product_or_variation_is_virtual_or_downloadable(woo):
    woo.items[SPOON]["virtual"] = woo.items[MEDIUM]["downloadable"] = True
    woo.place(1, {KETTLE: 1, SPOON: 1, SMALL: 1, MEDIUM: 1})
    sync()
    assert [line.get("digital") for line in exported("1")["lines"]] == [None, True, None, True]


def test_a_regular_price_is_kept_while_a_sale_lasts(woo):
    woo.items[KETTLE]["regular_price"] = "80"
    sync()
    assert Variant.objects.get(sku="KETTLE").regular_price == 80
    woo.items[KETTLE]["price"] = "80"
    sync("--full")
    assert Variant.objects.get(sku="KETTLE").regular_price is None


def test_guests_are_known_by_their_address_or_else_by_their_order(woo):
    for key, email in enumerate(["Ada@Example.com", "", "8"], 1):
        woo.place(key, customer_id=0, email=email)
    sync()
    assert [exported(number)["customer"] for number in "123"] == ["ada@example.com", "guest-2", "guest-3"]
    assert [order.id for order in connected_shop().read_newest_orders("ada@example.com")] == ["1"]


def test_a_missing_shared_or_deleted_sku_is_the_same_on_lines_and_variants(woo):
    woo.items |= {20: item(20, "Bouilloire", "KETTLE", "60.00"), 21: item(21, "Gone", "GONE", "1.00")}
    gone = woo.place(1, {SPOON: 1, LARGE: 1, KETTLE: 1, 20: 1, 21: 1})["line_items"][-1]
    del woo.items[21]
    woo.items[SMALL]["stock_quantity"] = 0
    sync()
    *kept, deleted = (line["sku"] for line in exported("1")["lines"])
    assert (kept, deleted) == (["wc-2", "wc-6", "KETTLE", "wc-20"], f"wc-line-{gone['id']}")
    assert {v.sku for v in Variant.objects.filter(available=True)} == {*kept, "SOCKS-M", "SOCKS-XL"}


def test_statuses(woo):
    tracked = marks(_wc_shipment_tracking_items={"1": {"tracking_number": "T1", "tracking_provider": "usps"}})
    cases = [
        ("unpaid", {"status": "on-hold", "date_paid_gmt": None}),
        ("paid", {"payment_method": "cod", "date_paid_gmt": None}),
        ("shipped", {"status": "shipped"}),
        ("shipped", {"meta_data": tracked}),
        ("shipped", {"status": "completed", "date_completed_gmt": ago(days=1)}),
        ("shipped", {"status": "completed", "date_completed_gmt": ago(days=400)}),
        ("shipped", {"status": "completed", "date_completed_gmt": ago(days=6), "meta_data": tracked}),
        ("cancelled", {"status": "refunded"}),
        ("shipped", {"status": "refunded", "date_completed_gmt": ago(days=1)}),
    ]
    for key, (_status, fields) in enumerate(cases, 1):
        woo.place(key, **fields)
    sync()
    assert statuses() == {str(key): status for key, (status, _fields) in enumerate(cases, 1)}
    assert not exported("2").get("payments")
    assert "delivered_at" not in exported("6")


def test_an_odd_order_is_listed_and_stops_no_other(woo, settings):
    woo.place(1, status="packing")
    woo.place(2)["total"] = "lots"
    woo.place(3)
    assert "Your own order statuses" in sync()
    assert statuses() == {"3": "paid"}
    settings.SUPPORT_SHOP_STATUSES = {"packing": "shipped"}
    sync()
    assert statuses() == {"1": "shipped", "3": "paid"}


def test_fulfilments_count_units_and_leave_out_drafts(woo):
    woo.place(1)
    woo.fulfil(1, "1Z1", {1: 2})
    woo.fulfil(1, "1Z2", {0: 1}, is_draft=True)
    sync()
    order = exported("1")
    assert [line["shipped_quantity"] for line in order["lines"]] == [0, 2]
    assert [parcel["url"] for parcel in order["shipments"]] == ["https://carrier.example/1Z1"]
    woo.has_fulfilments = False
    sync()
    assert statuses() == {"1": "shipped"}


def test_a_unit_that_the_shop_refunded_cannot_be_returned(woo):
    kettle = woo.place(1, status="completed", date_completed_gmt=ago(days=6))["line_items"][0]
    woo.refund(1, {"amount": "64.35", "line_items": [{"id": kettle["id"], "quantity": 5}, {"id": 9, "quantity": 1}]})
    sync()
    chat = Chat("8")
    assert chat.propose("request_return", order_number="1", skus=["KETTLE"]).status_code >= 400
    assert chat.propose("request_return", order_number="1", skus=["SOCKS-M"]).status_code < 300


def test_a_province_code_becomes_its_name(woo):
    woo.place(1, shipping=HOME | {"country": "CN", "state": "CN2"})
    sync()
    assert exported("1")["address"]["region"] == "Beijing / 北京"


def test_paging_loses_nothing_while_orders_of_one_second_change_and_the_shop_fails(woo, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 3)
    second = ago(hours=1)
    for key in range(1, 15):
        woo.place(key, date_modified_gmt=second)

    def meddle(request):
        pages = len(woo.sent("GET", "orders"))
        if request.path == "orders" and pages == 3:
            woo.touch(1, status="cancelled", date_modified_gmt=ago(seconds=-30))
            del woo.orders[2]
        return (503, "<html>Back soon</html>", {}) if request.path == "orders" and pages == 5 else None

    woo.before = meddle
    with pytest.raises(CommandError, match="503"):
        sync()
    sync()
    assert [request.query["page"] for request in woo.sent("GET", "orders")][:8] == list("15432211")
    sync()
    assert statuses() == {str(key): "paid" for key in range(3, 15)} | {"1": "cancelled"}


def test_a_page_of_old_orders_costs_no_request_for_each_and_a_later_sync_reads_only_changes(woo):
    for key in range(1, 61):
        woo.place(key, date_modified_gmt=ago(days=20))
    sync()
    assert len(woo.sent("GET")) < 20
    woo.touch(7, status="completed")
    assert "Orders read: 1." in sync()
    assert statuses()["7"] == "shipped"


@pytest.mark.parametrize("answer", ["<html>Sign in</html>", {"code": "oops", "message": "No"}, {"id": 1}, [1]])
def test_an_answer_that_is_no_list_of_records_fails_the_sync(woo, answer):
    woo.before = lambda request: (200, answer, {})
    with pytest.raises(CommandError):
        sync()


def test_a_redirect_is_not_followed(woo):
    with Recorder([]) as elsewhere:
        woo.before = lambda request: (301, "", {"Location": elsewhere.url})
        with pytest.raises(CommandError, match="final address"):
            sync()
    assert not elsewhere.requests


def test_the_wait_that_the_shop_asks_for_is_passed_on(woo):
    woo.before = lambda request: (429, "Slow down", {"Retry-After": "17"})
    with pytest.raises(ShopUnavailable) as raised:
        connected_shop().read_order("1")
    assert raised.value.retry_after == 17


def test_only_a_signed_webhook_has_the_order_read_again(woo, client):
    def post(body, headers=None):
        status = client.post("/api/v1/shops/woocommerce", body, "application/json", headers=headers).status_code
        deliver_all()
        return status

    woo.place(1)
    sync()
    woo.touch(1, status="cancelled")
    assert post(b"webhook_id=3") == 200
    assert post(*woo.signed("order.created", {"code": "rest_no_route"})) < 300
    assert post(*woo.signed("order.updated", {"id": 1}, "wrong")) in (401, 403)
    assert statuses() == {"1": "paid"}
    assert post(*woo.signed("order.updated", {"id": 1, "status": "completed"})) < 300
    assert statuses() == {"1": "cancelled"}


def test_webhooks_are_made_once_and_repaired(woo, settings):
    sync()
    made = list(woo.webhooks)
    woo.webhooks[made[0]]["status"] = "disabled"
    sync()
    assert len(woo.sent("PUT")) == 1
    settings.WOOCOMMERCE_WEBHOOK_SECRET = "another"
    sync()
    assert list(woo.webhooks) == made
    assert {(hook["status"], hook["secret"]) for hook in woo.webhooks.values()} == {("active", "another")}


def test_the_diagnosis_names_each_fault_and_changes_nothing(woo, settings):
    def levels():
        return [each.level for each in connected_shop().diagnose("https://help.example/api/v1/shops/woocommerce")]

    assert (levels(), woo.webhooks) == (["ok", "ok", "warning"], {})
    sync()
    woo.may_write = False
    assert levels() == ["ok", "error", "ok"]
    for settings.WOOCOMMERCE_SECRET in ("wrong", ""):
        assert levels() == ["error"]
