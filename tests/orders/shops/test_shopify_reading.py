from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import CommandError

from orders.models import Order, UnreadableRecord
from orders.shops.shopify.client import Client
from tests.helpers import exported
from tests.orders.shops.shopify_shop import connected_shopify, sync
from tests.shops import shopify_records
from tests.shops.shopify_graphql import Denied
from tests.shops.shopify_records import now, stamp


@pytest.fixture
def shopify(settings, transactional_db):
    with connected_shopify(settings) as shop:
        yield shop


def money(number):
    order = exported(number)
    sums = [Decimal(order.get(name, 0)) for name in ("total", "discount", "tax", "shipping_fee")]
    return sums, [(entry["kind"], Decimal(entry["amount"])) for entry in order["payments"]]


def statuses():
    return [order["status"] for order in exported()["orders"]]


def test_an_order_comes_with_its_buyer_and_its_discount_and_tax_on_each_line(shopify):
    shopify.add_order(shopify.ada, {shopify.white: 2, shopify.mug: 1}, discount=5)
    assert "Orders read: 1." in sync()
    order, (buyer,) = exported("#1001"), exported()["customers"]
    assert money("#1001") == ([49, 10, 4, 5], [("payment", 49)])
    lines = [(line["sku"], line["quantity"], Decimal(line["total"])) for line in order["lines"]]
    assert lines == [("FLASK-WHITE", 2, Decimal("38.5")), ("MUG-RED", 1, Decimal("5.5"))]
    assert (order["customer"], buyer["email"]) == (str(shopify.ada.id), "ada@example.com")
    assert (order["status"], order["address"]["region"]) == ("paid", "CA")


def test_money_is_in_the_buyers_currency_and_included_tax_is_not_added_again(shopify):
    shopify.add_order(shopify.ada, {shopify.white: 1}, currency="EUR", taxes_included=True)
    sync()
    assert exported("#1001")["currency"] == "EUR"
    assert money("#1001") == ([25, 0, Decimal("1.82"), 5], [("payment", 25)])
    assert exported("#1001")["tax_included"]


def test_a_gift_card_and_what_needs_no_shipping_are_digital(shopify):
    shopify.blue.needs_shipping, shopify.gold.is_gift_card = False, True
    shopify.add_order(shopify.ada, {shopify.white: 1, shopify.blue: 1, shopify.gold: 1})
    sync()
    assert [line.get("digital") for line in exported("#1001")["lines"]] == [None, True, True]


def test_only_a_higher_price_to_compare_with_is_the_regular_one(shopify):
    shopify.white.compare_at, shopify.blue.compare_at = "35.00", "0.00"
    sync()
    assert [each.get("regular_price") for each in exported()["products"][0]["variants"]] == ["35.00", None, None]


def test_a_cancelled_order_keeps_its_goods_and_only_a_refund_that_succeeded_counts(shopify):
    for status in ("SUCCESS", "FAILURE"):
        order, shopify.refund_status = shopify.add_order(shopify.ada, {shopify.white: 1}), status
        paid_back = shopify.mutations.pay_back(order, [(order.transactions[0].gid, 27)])
        order.take_out({order.lines[0]: 1}, transactions=paid_back)
        order.cancelled = now()
    sync()
    assert statuses() == ["cancelled"] * 2
    assert money("#1001") == ([27, 0, 2, 5], [("payment", 27), ("refund", 27)])
    assert money("#1002") == ([27, 0, 2, 5], [("payment", 27)])


def test_the_status_follows_the_parcels_and_a_cancelled_parcel_does_not_count(shopify):
    orders = [shopify.add_order(shopify.ada, {shopify.white: 1}) for _ in range(3)]
    shopify.ship(orders[0], tracking="1Z1", status="CANCELLED")
    shopify.ship(orders[1], tracking="1Z2")
    shopify.ship(orders[2], tracking="1Z3", delivered=now())
    sync()
    assert statuses() == ["paid", "shipped", "delivered"]
    assert exported("#1001")["shipments"] == []
    assert exported("#1003")["shipments"][0]["events"][0]["description"] == "Left at the door"


@pytest.mark.parametrize("payment", ["COD", "AUTHORIZATION"])
def test_money_that_has_not_been_taken_is_no_payment(shopify, payment):
    shopify.add_order(shopify.ada, {shopify.white: 1}, payment=payment)
    sync()
    assert exported("#1001")["payments"] == []


def test_a_guest_is_known_by_their_address_and_a_deleted_product_stays_on_the_order(shopify):
    shopify.add_order(None, {shopify.mug: 1}, email="Guest@Example.com")
    shopify.products.remove(shopify.mug.product)
    sync()
    order = exported("#1001")
    assert (order["customer"], order["lines"][0]["name"]) == ("guest@example.com", "Mug - Red")


def test_only_active_products_are_offered_and_each_variant_gets_a_sku_of_its_own(shopify):
    shopify.add_product("Lamp", {"Green": 40}, status="DRAFT")
    shopify.blue.sku, shopify.gold.sku, shopify.gold.stock = "FLASK-WHITE", None, 0
    sync()
    flask, mug = exported()["products"]
    assert (flask["name"], mug["name"]) == ("Flask", "Mug")
    assert {variant["sku"]: variant["available"] for variant in flask["variants"]} == {
        "FLASK-WHITE": True,
        f"FLASK-WHITE-{shopify.blue.id}": True,
        f"variant-{shopify.gold.id}": False,
    }


def test_long_lists_inside_a_record_are_read_to_their_end(shopify):
    pins = shopify.add_product("Pin", {f"Shade {number}": 1 for number in range(51)})
    shopify.ship(shopify.add_order(shopify.ada, dict.fromkeys(pins, 1)))
    sync()
    assert [line["shipped_quantity"] for line in exported("#1001")["lines"]] == [1] * 51
    assert len(exported()["products"][-1]["variants"]) == 51


def test_a_sync_that_is_cut_off_goes_on_and_then_reads_only_what_has_changed(shopify):
    orders = [shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=40 - day) for day in range(27)]
    shopify.faults["orders"] = lambda: shopify.faults.update(orders=502)  # The second page.
    with pytest.raises(CommandError, match="502"):
        sync()
    assert Order.objects.count() == 25
    sync()
    assert Order.objects.count() == 27
    shopify.ship(orders[3])
    assert "Orders read: 1." in sync()
    assert exported("#1004")["status"] == "shipped"


def test_an_order_that_search_finds_late_is_not_missed(shopify):
    late = shopify.add_order(shopify.ada, {shopify.white: 1}, updated=now() - timedelta(minutes=2))
    shopify.add_order(shopify.ada, {shopify.mug: 1})
    shopify.unindexed.add(late)
    sync()
    assert Order.objects.count() == 1
    shopify.unindexed.clear()
    sync()
    assert Order.objects.count() == 2


def test_an_order_that_passes_out_of_the_60_day_window_is_kept(shopify):
    order = shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=59)
    shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=61)
    shopify.scopes.remove("read_all_orders")
    sync()
    order.created -= timedelta(days=2)
    sync("--full")
    assert [order["number"] for order in exported()["orders"]] == ["#1001"]


def test_withheld_personal_data_erases_nothing_and_stops_nothing(shopify):
    order = shopify.add_order(shopify.ada, {shopify.white: 1})
    sync()
    before, shopify.withholds = exported(), True
    shopify.ship(order, delivered=now())
    sync()
    assert exported("#1001")["shipments"][0]["events"][0]["place"] == "California"
    assert exported("#1001")["address"] == before["orders"][0]["address"]
    assert exported()["customers"] == before["customers"]


@pytest.mark.parametrize(
    ("field", "message"),
    [("customer", "Access denied. Required access: `read_customers` access scope."), (None, "Not approved.")],
)
def test_a_refusal_that_hides_a_whole_record_stops_the_sync(shopify, monkeypatch, field, message):
    def refuse():
        raise Denied(message)

    show = shopify_records.Order.show
    shopify.add_order(shopify.ada, {shopify.white: 1})
    if field:
        monkeypatch.setattr(shopify_records.Order, "show", lambda *given: show(*given) | {field: refuse})
    else:
        error = {"message": message, "path": ["order", "name"], "extensions": {"code": "ACCESS_DENIED"}}
        send, answer = Client.send, {"data": {"order": None}, "errors": [error]}
        monkeypatch.setattr(Client, "send", lambda *given: answer if given[1] == "Order" else send(*given))
    with pytest.raises(CommandError, match=message):
        sync()


def test_a_parcel_that_nobody_reports_on_stays_shipped_with_its_date_and_link(shopify):
    order, left = shopify.add_order(shopify.ada, {shopify.white: 1}), now() - timedelta(days=20)
    shopify.ship(order, tracking="1Z1", created=left)
    sync()
    stored, (sale,) = exported("#1001"), order.transactions
    assert (stored["status"], stored["shipped_at"]) == ("shipped", stamp(left))
    assert stored["shipments"][0]["url"] == "https://carrier.example/1Z1"
    assert (stored["payments"][0]["id"], stored["payments"][0]["at"]) == (str(sale.id), stamp(sale.created))


def test_an_unlisted_product_is_hidden_and_what_is_sold_beyond_its_stock_is_on_backorder(shopify):
    shopify.mug.product.status = "UNLISTED"
    for variant in (shopify.blue, shopify.gold):
        variant.stock, variant.oversells = 0, True
    shopify.gold.is_counted = False
    sync()
    flask, mug = exported()["products"]
    assert (flask.get("hidden"), mug["hidden"]) == (None, True)
    assert [variant.get("backordered") for variant in flask["variants"]] == [None, True, None]


def test_an_order_with_an_unknown_status_is_listed_until_a_setting_maps_it(shopify, settings, monkeypatch):
    odd = shopify.add_order(shopify.ada, {shopify.white: 1})
    shopify.add_order(shopify.ada, {shopify.mug: 1})
    # The schema has no unknown status to give, so the connector is made to forget one.
    monkeypatch.setattr("orders.shops.shopify.statuses.FULFILMENT", {"UNFULFILLED"})
    odd.in_progress = True
    assert "IN_PROGRESS" in sync()
    assert Order.objects.count() == 1
    settings.SUPPORT_SHOP_STATUSES = {"in_progress": "paid"}
    sync()
    assert Order.objects.count() == 2


def test_one_token_serves_until_it_expires(shopify):
    sync()
    assert len(shopify.tokens) == 1
    shopify.tokens.clear()
    shopify.add_order(shopify.ada, {shopify.white: 1})
    sync()
    assert (len(shopify.tokens), Order.objects.count()) == (1, 1)


def test_a_permanent_token_needs_no_grant(shopify, settings):
    settings.SHOPIFY_CLIENT_ID, settings.SHOPIFY_ACCESS_TOKEN, shopify.tokens = "", "shpat_old", {"shpat_old"}
    assert "Products: 2." in sync()
    assert shopify.tokens == {"shpat_old"}


def test_a_throttled_query_is_sent_again_once_its_cost_has_been_restored(shopify):
    shopify.add_order(shopify.ada, {shopify.white: 1})
    shopify.faults["order"], shopify.restore_rate = "THROTTLED", 4000
    sync()
    assert (shopify.throttled.count("order"), Order.objects.count()) == (1, 1)


@pytest.mark.parametrize("fault", ["INTERNAL_SERVER_ERROR", 500])
def test_an_order_that_shopify_breaks_on_is_listed_and_stops_no_other(shopify, fault):
    for _ in range(3):
        shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=3)
    for _ in range(2):  # In its page, and then when it is tried again.
        shopify.faults["order"] = fault
        sync()
        assert (Order.objects.count(), UnreadableRecord.objects.count()) == (2, 1)
    sync()
    assert (Order.objects.count(), UnreadableRecord.objects.count()) == (3, 0)


def test_an_outage_in_the_middle_of_a_page_blames_no_order(shopify):
    for _ in range(2):
        shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=3)
    shopify.faults["order"] = lambda: shopify.faults.update(order=500, ordersCount=500)
    with pytest.raises(CommandError, match="500"):
        sync()
    assert not UnreadableRecord.objects.exists()


@pytest.mark.parametrize(("fault", "cause"), [(402, "402"), ("lost", "answer")])
def test_a_failure_is_named_and_is_not_taken_for_a_missing_order(shopify, fault, cause):
    shopify.add_order(shopify.ada, {shopify.white: 1}, days_old=3)
    shopify.faults["order"] = fault
    with pytest.raises(CommandError, match=cause):
        sync()
    sync()
    assert Order.objects.count() == 1
