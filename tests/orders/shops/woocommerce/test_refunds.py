from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.gifts import goodwill_used
from orders.models import Return, ShopWrite
from orders.shops.woocommerce.refund_lines import Charge, spread
from tests.helpers import Chat, Staff
from tests.orders.shops.shopify_shop import give_up_waiting, let_time_pass
from tests.orders.shops.woocommerce.helpers import as_staff, sync
from tests.orders.shops.woocommerce.test_writing import confirm, order  # noqa: F401
from tests.shops.woocommerce import KETTLE, MEDIUM, ago
from tests.support_bot.desk.views.test_shop_writes import PAGE, act


def tax_refunded(woo):
    kinds = ("line_items", "fee_lines", "shipping_lines")
    lines = [line for refund in woo.refunds[1] for kind in kinds for line in refund.get(kind, [])]
    return -sum(Decimal(line["total_tax"]) for line in lines)


@pytest.fixture
def sue(woo):
    return Staff("sue", "Supervisor")


@pytest.fixture
def in_doubt(woo, order, sue):
    woo.times_out = True
    chat = Chat("8")
    chat.decide(chat.propose("cancel_order", order_number="1"))
    let_time_pass()
    give_up_waiting()
    assert (ShopWrite.objects.last().status, woo.paid_back) == ("in_doubt", ["62.89"])
    return chat


@pytest.mark.parametrize("decision", ["again", "done", "decline"])
def test_a_gateway_that_paid_and_timed_out_is_looked_at_before_anything_is_decided(woo, in_doubt, sue, decision):
    assert "Look at the payment gateway first" in act(sue, decision, reason="No").text
    assert (ShopWrite.objects.last().status, woo.paid_back) == ("in_doubt", ["62.89"])


def test_everyone_is_told_that_it_is_not_known_until_a_supervisor_has_looked(mailoutbox, woo, in_doubt, sue):
    assert "We do not know yet whether your refund of $62.89" in in_doubt.said("system")[-1]
    assert any("may or may not have been paid" in mail.subject for mail in mailoutbox)
    assert "could pay them twice" in sue.client.get(PAGE).text
    assert act(Staff("al"), "done", looked_after=1).status_code == 403
    act(sue, "done", looked_after=1)
    assert (in_doubt.said("system")[-1], woo.paid_back) == ("The shop has refunded $62.89 for order 1.", ["62.89"])


def test_one_look_at_the_gateway_answers_for_one_try(woo, in_doubt, sue):
    act(sue, "again", looked_after=1)
    assert "Look at the payment gateway first" in act(sue, "again", looked_after=1).text
    assert len(woo.sent("POST", "refunds")) == 2


def test_no_money_is_asked_for_until_the_order_bears_the_mark_of_the_try(woo, order):
    woo.before = lambda request: (502, "", {}) if "support_bot_refund_try" in str(request.json) else None
    assert confirm("cancel_order") == ["done", "by_hand"]
    assert not woo.sent("POST", "refunds")


def test_a_cancellation_takes_back_all_the_tax_that_goodwill_has_left(woo, order):
    as_staff("refund", amount="10", reason="Late")
    assert (tax_refunded(woo), Return.objects.count(), woo.stock(KETTLE)) == (Decimal("0.63"), 0, 9)
    assert confirm("cancel_order") == ["done", "done"]
    assert (tax_refunded(woo), Return.objects.count(), woo.stock(KETTLE)) == (Decimal(order["total_tax"]), 0, 10)
    last = woo.refunds[1][0]
    assert ([line["quantity"] for line in last["line_items"]], len(last["shipping_lines"])) == ([-1, -3], 1)


def test_a_total_that_has_risen_since_it_was_paid_is_not_refunded_by_itself(woo, order):
    assert confirm("remove_order_items", skus=["SOCKS-M"]) == ["done", "done"]
    woo.touch(1, total="62.90")
    sync()
    assert (confirm("cancel_order"), woo.paid_back) == (["done", "to_approve"], ["6.43"])
    assert "come to $62.90, but the customer had paid $62.89" in ShopWrite.objects.last().reason


sums = st.decimals("-20", "500", places=2)


@given(st.lists(sums, min_size=1, max_size=6), st.sampled_from(["0", "0.07", "0.23"]), st.integers(1, 100))
def test_the_lines_add_up_to_the_refund_and_all_of_it_takes_all_the_tax(totals, rate, percent):
    cent = Decimal("0.01")
    taxes = [(total - total / (1 + Decimal(rate))).quantize(cent) for total in totals]
    charges = [Charge(key, 1, total, {1: tax}) for key, (total, tax) in enumerate(zip(totals, taxes, strict=True))]
    amount = (sum(totals) * percent / 100).quantize(cent)
    if amount <= 0:
        return
    lines = spread(amount, charges, "EUR", with_units=False)
    tax = sum(Decimal(str(line["refund_tax"][0]["refund_total"])) for line in lines)
    assert tax + sum(Decimal(str(line["refund_total"])) for line in lines) == amount
    assert abs(tax - sum(taxes) * amount / sum(totals)) <= (0 if percent == 100 else cent * len(totals))


@pytest.fixture
def damaged(woo, order, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO, settings.SUPPORT_GOODWILL_UP_TO = 0, 60
    woo.touch(1, status="completed", date_completed_gmt=ago())
    sync()
    return {"problem": "damaged", "skus": ["SOCKS-M"], "remedy": "refund"}


def test_a_problem_within_the_limit_is_paid_with_no_approval_and_no_restock(woo, damaged):
    stock = woo.stock(MEDIUM)
    assert confirm("report_problem", **damaged) == confirm("report_problem", **damaged) == ["done", "done"]
    sync()
    assert (len(woo.paid_back), woo.stock(MEDIUM), Return.objects.count()) == (2, stock, 2)
    assert goodwill_used("8") == sum(map(Decimal, woo.paid_back))


def test_a_gift_whose_refund_is_declined_is_not_counted(woo, damaged, sue):
    woo.times_out = True
    confirm("report_problem", **damaged)
    let_time_pass()
    give_up_waiting()
    assert goodwill_used("8")
    act(sue, "decline", reason="No", looked_after=1)
    assert not goodwill_used("8")
