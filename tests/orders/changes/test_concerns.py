"""Changes that are staff's to decide: those that miss a minimum spend, and those that touch a digital line."""

import pytest

from orders.models import Return, ShopWrite
from orders.store.importer import import_shop
from tests.helpers import Chat, Staff, deliver_all, exported
from tests.samples import order

FLASK = {"sku": "white", "name": "Flask", "quantity": 1, "unit_price": "199.00"}
GUIDE = {"sku": "guide", "name": "Guide", "quantity": 1, "unit_price": "20.00", "digital": True}
REQUESTS = "/admin/requests/"


def sell(total, *lines, status="paid", **fields):
    payments = [] if status == "unpaid" else [{"kind": "payment", "amount": total, "method": "wallet"}]
    import_shop({"orders": [order("X", status, total=total, lines=list(lines), payments=payments, **fields)]})


def sell_with_a_code(minimum="400.00", status="paid"):
    spend = {"kind": "discount", "code": "SPRING", "amount": minimum}
    sell("579.00", FLASK | {"quantity": 3}, status=status, discount="30.00", minimum_spends=[spend])


def confirm(tool, **arguments):
    chat = Chat()
    return chat.decide(chat.propose(tool, order_number="X", **arguments))["status"]


def allow(staff):
    return staff.client.post(f"{REQUESTS}{ShopWrite.objects.get(status='by_hand').pk}/", {"act": "allow"}, follow=True)


def refunds():
    return [entry["amount"] for entry in exported("X").get("payments", []) if entry["kind"] == "refund"]


@pytest.mark.parametrize(("minimum", "status"), [("398.00", "done"), ("398.01", "with_staff"), (None, "with_staff")])
def test_a_removal_is_made_only_if_the_minimum_is_known_to_be_met(shop, minimum, status):
    sell_with_a_code(minimum)
    assert confirm("remove_order_items", skus=["white"]) == status
    assert refunds() == (["189.00"] if status == "done" else [])


@pytest.mark.parametrize(
    ("minimum", "new_sku", "status"),
    [("547.00", "small", "done"), ("548.00", "small", "with_staff"), (None, "green", "done")],
)
def test_a_swap_counts_at_its_new_price(shop, minimum, new_sku, status):
    sell_with_a_code(minimum)
    assert confirm("change_order_items", swaps=[{"sku": "white", "new_sku": new_sku}]) == status


@pytest.mark.parametrize(("free_from", "status"), [("199.00", "done"), ("300.00", "with_staff"), (None, "with_staff")])
def test_the_shipping_rates_say_what_free_shipping_needs(shop, free_from, status):
    rate = {"id": "near", "zone": "Near", "countries": ["CN"], "regions": ["浙江"], "fee": "8.00", "currency": "CNY"}
    import_shop({"shipping_rates": [rate | {"free_from": free_from}]})
    sell("398.00", FLASK | {"quantity": 2}, shipping_fee="0.00")
    assert confirm("remove_order_items", skus=["white"]) == status


def test_what_the_shop_counted_does_not_outlive_the_lines(shop):
    spend = {"kind": "discount", "amount": "200.00", "counted": ["450.00"]}
    sell("609.00", FLASK | {"quantity": 3}, minimum_spends=[spend])
    assert [confirm("remove_order_items", skus=["white"]) for _twice in range(2)] == ["done", "with_staff"]


def test_staff_see_why_and_can_allow_it(shop):
    sell_with_a_code()
    confirm("remove_order_items", skus=["white"])
    staff = Staff("sue", "Supervisor")
    page = staff.client.get(REQUESTS).content.decode()
    assert "The code SPRING needs a spend of CN¥400.00. The items that are kept count as CN¥398.00." in page
    allow(staff)
    deliver_all()
    assert (refunds(), exported("X")["total"], ShopWrite.objects.get().status) == (["189.00"], "390.00", "done")


@pytest.mark.parametrize("cause", ["limit", "shipped"])
def test_it_is_not_allowed_beyond_the_limit_or_once_the_order_has_changed(shop, settings, cause):
    settings.SUPPORT_AGENT_REFUND_LIMIT = 100
    sell_with_a_code()
    confirm("remove_order_items", skus=["white"])
    if cause == "shipped":
        sell_with_a_code(status="shipped")
    page = allow(Staff("sue", "Agent" if cause == "limit" else "Supervisor")).content.decode()
    assert ("Ask a supervisor" if cause == "limit" else "The order has changed") in page
    assert refunds() == []


@pytest.mark.parametrize(("count", "is_said"), [(1, True), (3, False)])
def test_a_returns_page_says_so_unless_nothing_is_kept(shop, count, is_said):
    sell_with_a_code(status="delivered")
    assert confirm("request_return", skus=["white"] * count) == "done"
    page = Staff("sue").client.get(f"/admin/orders/return/{Return.objects.get().pk}/change/").content.decode()
    assert "What the customer asked for" in page
    assert ("SPRING needs a spend" in page) == is_said


@pytest.mark.parametrize(
    ("status", "tool", "arguments"),
    [
        ("paid", "remove_order_items", {"skus": ["guide"]}),
        ("paid", "remove_order_items", {"skus": ["guide", "white"]}),
        ("paid", "change_order_items", {"swaps": [{"sku": "guide", "new_sku": "white"}]}),
        ("delivered", "request_return", {"skus": ["guide"]}),
        ("delivered", "request_exchange", {"swaps": [{"sku": "guide", "new_sku": "guide"}]}),
    ],
)
def test_a_customer_cannot_give_up_a_digital_line(shop, status, tool, arguments):
    sell("231.00", FLASK, GUIDE, status=status)
    assert "Guide is digital" in Chat().propose(tool, order_number="X", **arguments).content.decode()


def test_cancelling_an_order_that_holds_a_digital_line_is_for_staff_once_it_is_paid(shop):
    sell("231.00", FLASK, GUIDE)
    assert (confirm("cancel_order"), refunds()) == ("with_staff", [])
    allow(Staff("sue", "Supervisor"))
    assert (exported("X")["status"], refunds()) == ("cancelled", ["231.00"])


def test_an_unpaid_download_can_be_cancelled_but_not_a_paid_one(shop):
    sell("20.00", GUIDE, status="unpaid")
    assert Chat().propose("cancel_order", order_number="X").status_code < 300
    sell("20.00", GUIDE)
    assert "Guide is digital" in Chat().propose("cancel_order", order_number="X").content.decode()
