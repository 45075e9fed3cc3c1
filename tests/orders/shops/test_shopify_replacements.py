import pytest

from orders.models import Order
from tests.orders.shops.shopify_shop import let_time_pass, sync
from tests.orders.shops.test_shopify_writing import confirm, goods, order, shopify, writes  # noqa: F401


@pytest.fixture
def reported(shopify, order, settings):
    settings.SUPPORT_GOODWILL_UP_TO = 100
    shopify.ship(order)
    return confirm(shopify, "report_problem", problem="damaged", skus=["FLASK-WHITE"], remedy="replacement")


@pytest.mark.parametrize("faults", [{}, {"orderCreate": "lost"}])
def test_one_free_order_is_made_even_if_the_answer_is_lost(shopify, order, reported, faults):
    stock = shopify.white.stock
    shopify.faults |= faults
    let_time_pass()
    sync()
    _original, made = shopify.orders
    assert (goods(made), made.address["address1"]) == ({"FLASK-WHITE": 1}, order.address["address1"])
    assert (shopify.white.stock, order.refunded) == (stock - 1, 0)
    ours = Order.objects.get(replaces="#1001")
    assert (ours.total, ours.status) == (0, "paid")
    assert "Your replacement for order #1001 is order #1002." in reported.said("system")


def test_cancelling_it_is_for_staff_and_pays_nothing(shopify, reported):
    let_time_pass()
    proposal = reported.propose("cancel_order", order_number="#1002")
    assert reported.decide(proposal)["status"] == "with_staff"
    let_time_pass()
    assert [each.refunded for each in shopify.orders] == [0, 0]


def test_what_has_sold_out_meanwhile_is_left_to_staff(shopify, reported):
    shopify.white.stock = 0
    let_time_pass()
    assert (writes()[-1], len(shopify.orders)) == (("replacement", "by_hand"), 1)


def test_the_note_of_a_report_beyond_the_limit_does_not_say_that_it_is_done(shopify, order):
    shopify.ship(order)
    confirm(shopify, "report_problem", problem="damaged", remedy="refund")
    let_time_pass()
    assert "Waiting for staff: Report a problem" in order.note
