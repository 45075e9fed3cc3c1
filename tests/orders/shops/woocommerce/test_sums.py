"""What an edit leaves in the shop, with tax included, fees, sales and minimum spends."""

from decimal import Decimal
from itertools import count

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from orders.models import Order, ShopWrite
from support_bot.cards import bill
from tests.helpers import Chat, Staff, deliver_all
from tests.orders.shops.woocommerce.helpers import sync
from tests.orders.shops.woocommerce.test_writing import NEARBY, confirm, swap
from tests.shops.woocommerce import HOME, KETTLE, LARGE, MEDIUM, SMALL, cents, marks

PICK_UP = [{"method_id": "local_pickup", "instance_id": "3", "total": "0.00"}]


def is_for_staff(tool, **arguments):
    chat = Chat("8")
    chat.propose(tool, order_number="1", **arguments)
    return "a request for staff" in chat.cards[-1]["hint"]


def check_out(woo, key, prices, fee):
    """As the cart does it: a line's net and tax both come from a price with tax, so they need not agree."""
    order = woo.place(key, {MEDIUM: 3, KETTLE: 2}, prices_include_tax=True)
    rate = Decimal(woo.rates[0]["rate"]) / 100
    for line, price in zip(order["line_items"], prices, strict=True):
        line["total"] = line["subtotal"] = str(cents(price * line["quantity"] / (1 + rate)))
    order["fee_lines"] = [{"id": 1, "total": str(-fee)}] if fee else []
    woo.recalculate(order)
    for line, price in zip(order["line_items"], prices, strict=True):
        drift = price * line["quantity"] - Decimal(line["total"]) - Decimal(line["total_tax"])
        for row, name in ((line, "total_tax"), (line, "subtotal_tax"), (order, "total_tax"), (order, "total")):
            row[name] = str(Decimal(row[name]) + drift)
    woo.touch(key)
    return order


def test_no_edit_moves_the_total_and_refunds_come_to_the_charge(woo, request):
    request.getfixturevalue("settings").SUPPORT_AUTO_REFUND_UP_TO = 1000
    keys, prices = count(1), st.decimals(10, 60, places=2)
    woo.items[SMALL] |= {"price": "3.00", "regular_price": "7.99", "stock_quantity": 1000}

    @given(st.tuples(prices, prices), st.sampled_from([0, Decimal("16.26")]), st.sampled_from(["19", "23", "27"]))
    @example((Decimal("12.50"), Decimal("49.99")), 0, "23")
    @example((Decimal("12.50"), Decimal("49.99")), Decimal("16.26"), "23")
    @settings(max_examples=2, suppress_health_check=list(HealthCheck))
    def holds(prices, fee, rate):
        woo.rates[0]["rate"], woo.paid_back[:] = rate, []
        order = check_out(woo, next(keys), prices, fee)
        charge = Decimal(order["total"])
        sync()
        steps = {
            "remove_order_items": {"skus": ["KETTLE"]},
            "change_order_items": {"swaps": [{"sku": "SOCKS-M", "new_sku": "SOCKS-S"}]},
            "cancel_order": {},
        }
        for tool, arguments in steps.items():
            ours = Order.objects.get(number=order["number"])
            unexplained = {label for label, value in bill.amounts(ours) if value} - {"Discount", "Shipping"}
            assert not unexplained or any(fee.get("name") == "Rounding" for fee in order["fee_lines"])
            assert bill.included_tax(ours)[1]
            chat = Chat("8")
            chat.decide(chat.propose(tool, order_number=order["number"], **arguments))
            for _try in range(2):
                deliver_all()
            assert Decimal(order["total"]) == charge
        assert sum(map(Decimal, woo.paid_back)) == charge
        assert not ShopWrite.objects.exclude(status="done").exists()

    holds()


def test_an_edit_with_tax_included_leaves_no_stray_cent(woo):
    woo.rates[0]["rate"] = "23"
    order = woo.place(1, {MEDIUM: 3, KETTLE: 1}, prices_include_tax=True)
    for line, net in zip(order["line_items"], ["30.487805", "40.642276"], strict=True):  # 37.50 and 49.99 with tax.
        line["total"] = line["subtotal"] = net
    woo.recalculate(order)
    sync()
    assert confirm("remove_order_items", skus=["SOCKS-M"]) == ["done", "done"]
    ours = Order.objects.get()
    assert [(item["price"], item.get("paid")) for item in bill.items(ours)] == [("$25.00", None), ("$49.99", None)]
    assert [label for label, value in bill.amounts(ours) if value] == ["Shipping"]


def test_a_discount_given_as_a_fee_is_shared_by_the_units(woo):
    order = woo.place(1, {KETTLE: 2}, fee_lines=[{"id": 1, "total": "-40.00"}])
    sync()
    assert confirm("remove_order_items", skus=["KETTLE"]) == ["done", "done"]
    assert (woo.paid_back, order["total"], order["total_tax"]) == (["42.90"], "90.80", "2.90")


def test_a_sale_that_has_begun_since_changes_nothing_in_a_swap(woo):
    order = woo.place(1)
    woo.items[LARGE] |= {"price": "5.00", "regular_price": "9.99"}
    sync()
    assert (swap("wc-6"), order["total"], woo.paid_back) == (["done"], "101.49", [])


@pytest.mark.parametrize(
    "fields",
    [{"meta_data": marks(is_vat_exempt="yes")}, {"shipping_lines": PICK_UP, "shipping": HOME | {"state": "OR"}}],
)
def test_an_exempt_order_and_a_pick_up_can_be_edited(woo, fields):
    woo.place(1, **fields)
    sync()
    assert confirm("remove_order_items", skus=["KETTLE"]) == ["done", "done"]


def test_an_address_for_a_pick_up_is_known_to_be_for_staff(woo):
    woo.place(1, shipping_lines=PICK_UP)
    sync()
    assert is_for_staff("change_order_address", address=NEARBY)


def test_a_pick_up_is_not_said_to_be_shipped_free(woo):
    woo.place(1, shipping_lines=PICK_UP, shipping_total="0.00")
    sync()
    assert ("Shipping", "Pick-up") in bill.amounts(Order.objects.get())


def test_a_swap_for_any_size_is_known_to_be_for_staff(woo):
    woo.place(1)
    woo.items[SMALL]["attributes"] = []
    sync()
    assert is_for_staff("change_order_items", swaps=[{"sku": "SOCKS-M", "new_sku": "SOCKS-S"}])


@pytest.mark.parametrize(
    ("minimum", "cart", "is_missed"),
    [
        ("0.00", "excl", False),
        ("29.97", "excl", False),
        ("30", "excl", True),
        ("30", "incl", False),
        (None, "excl", True),
    ],
)
def test_a_coupons_minimum_is_held_against_the_prices_that_the_cart_shows(woo, minimum, cart, is_missed):
    woo.options["woocommerce_tax_display_cart"] = cart
    woo.coupons = [{"id": 1, "code": "spring", "minimum_amount": minimum}] if minimum else []
    woo.place(1, off="0.4", coupon_lines=[{"code": "spring"}])
    sync()
    assert is_for_staff("remove_order_items", skus=["KETTLE"]) == is_missed


def ship_free(woo, instance="2", **chosen):
    options = {"requires": "min_amount", "min_amount": "25", "ignore_discounts": None} | chosen
    values = {name: {"value": value} for name, value in options.items()}
    woo.shipping_methods = [{"id": 2, "method_id": "free_shipping", "settings": values}]
    lines = [{"method_id": "free_shipping", "instance_id": instance, "total": "0.00"}]
    woo.place(1, off="0.4", shipping_lines=lines, shipping_total="0.00")
    sync()


@pytest.mark.parametrize(
    ("chosen", "is_missed"),
    [
        ({}, True),
        ({"ignore_discounts": "yes"}, False),
        ({"requires": ""}, False),
        ({"instance": "9", "requires": ""}, True),
    ],
)
def test_free_shipping_is_judged_by_its_methods_settings(woo, chosen, is_missed):
    ship_free(woo, **chosen)
    assert is_for_staff("remove_order_items", skus=["KETTLE"]) == is_missed


def test_what_staff_allow_is_made_in_the_shop_and_refunded(woo):
    ship_free(woo)
    assert confirm("remove_order_items", skus=["KETTLE"]) == ["by_hand"]
    Staff("sue", "Supervisor").client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "allow"})
    for _try in range(2):
        deliver_all()
    assert (woo.paid_back, woo.stock(KETTLE)) == (["38.61"], 10)


def test_what_staff_allow_is_not_made_once_the_order_has_shipped(woo):
    ship_free(woo)
    confirm("remove_order_items", skus=["KETTLE"])
    woo.touch(1, status="completed")
    sync()
    Staff("sue", "Supervisor").client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "allow"})
    deliver_all()
    assert (ShopWrite.objects.get().status, woo.paid_back, woo.stock(KETTLE)) == ("refused", [], 9)


def test_a_shop_without_the_route_for_coupons_is_read_with_the_minimum_not_known(woo):
    woo.place(1, off="0.4", coupon_lines=[{"code": "spring"}])
    woo.before = lambda request: (404, {"code": "rest_no_route"}, {}) if "coupons" in request.path else None
    sync()
    assert Order.objects.get().minimum_spends == [{"kind": "discount", "code": "spring"}]
