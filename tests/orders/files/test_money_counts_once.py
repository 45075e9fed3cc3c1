"""What an import says about money, and what a change then refunds."""

import json
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from orders.changes import CHANGES
from orders.changes.after_delivery import Review
from orders.changes.base import CUSTOMER, Actor
from orders.common.errors import Refused
from orders.models import Delivery, ImportConflict, Order, Return
from orders.store.importer import import_shop
from orders.terms import Terms
from orders.writes.writing import begin, begin_review
from support_bot.tools.orders import describe_order
from tests.helpers import exported
from tests.orders.files.test_sheet_money import ledger, mugs, plain, shopify, woo

PAID = {"kind": "payment", "amount": "150", "method": "visa"}
REFUND = {"kind": "refund", "amount": "50", "method": "visa"}
TRACKING = {"order_number": "1", "tracking_number": "T1"}


def report(**fields):
    methods = [{"id": "visa", "kind": "card"}, {"id": "gift", "kind": "gift_card", "balance": "0"}]
    lines = [{"sku": sku, "name": sku, "quantity": 1, "unit_price": "50"} for sku in "ABC"]
    order = {"number": "1", "customer": "ann", "status": "delivered", "currency": "USD", "total": "150"}
    order |= {"lines": lines, "payments": [PAID]} | fields
    import_shop({"customers": [{"id": "ann", "payment_methods": methods}], "orders": [order]})


def make(name, **arguments):
    order = Order.objects.get()
    change = CHANGES[name](order_number=order.number, **arguments)
    terms = change.check(order.customer)
    begin(change.decide(order.customer, terms, CUSTOMER))
    return [movement.amount for movement in terms.movements]


def accept(**answer):
    write = begin_review(Return.objects.last(), Review(accept=True, **answer), Actor.staff("sam", refund_limit=None))
    terms = Terms.model_validate(write.terms)
    return [movement.amount for movement in terms.movements]


@pytest.mark.parametrize(
    "cells", [{"status": "processing"}, {"status": "paid", "refunded": "0"}, {"status": "shipped"}]
)
def test_a_sheet_of_statuses_does_not_pay_for_an_order(sheet, cells):
    sheet(woo(Payment_Method_Title="COD"))
    sheet(plain(total="45", **cells))
    assert (ledger("1"), Order.objects.get().payment_unknown) == ([], True)


@pytest.mark.parametrize(("status", "is_paid"), [("paid", True), ("processing", False)])
def test_a_sheet_of_statuses_can_say_that_an_unpaid_order_is_paid(sheet, status, is_paid):
    sheet(woo(Order_Status="Pending"))
    sheet(plain(total="45", status=status))
    assert bool(ledger("1")) == is_paid


def test_once_an_unpaid_order_has_left_a_courier_may_have_collected_its_total(sheet):
    sheet(woo(Order_Status="Pending"))
    assert not Order.objects.get().payment_unknown
    sheet(TRACKING)
    assert (ledger("1"), Order.objects.get().payment_unknown) == ([], True)


def test_a_tracking_sheet_adds_no_payment_to_an_order_that_had_already_left(sheet):
    sheet(shopify(Name="1", Financial_Status="pending", Fulfillment_Status="fulfilled"))
    sheet(TRACKING)
    assert ledger("1") == []


@pytest.mark.parametrize("title", ["Pay in Person", "Per Nachnahme", "PayPal", ""])
def test_with_no_sign_of_a_payment_the_refund_is_left_to_staff(sheet, title):
    assert "left to staff: 1" in sheet(woo(Payment_Method_Title=title))
    assert make("cancel_order") == [None]
    assert ledger("1") == []


@pytest.mark.parametrize(
    ("row", "refunds"),
    [
        (woo(Paid_Date="2026-03-01 10:00"), [45]),
        (woo(Paid_Date="1970-01-01 00:00"), [None]),
        (woo(transaction_id="ch_1"), [45]),
        (plain(), [20]),
        (plain(payment_method="Cash"), [None]),
        (plain(payment_method="Card", paid_at="2026-03-01"), [20]),
        (plain(amount_paid="8"), [8]),
        (plain(amount_paid="0"), []),
    ],
)
def test_a_cancellation_refunds_what_the_row_shows_was_paid(sheet, row, refunds):
    sheet(row)
    assert make("cancel_order") == refunds


@pytest.mark.parametrize(
    ("cells", "refunds"),
    [({"Paid_Date": ""}, [None]), ({"Paid_Date": "2026-03-01 10:00"}, [45]), ({}, [45])],
)
def test_an_empty_paid_date_takes_back_a_payment_that_an_earlier_import_stored(sheet, cells, refunds):
    sheet(woo(Paid_Date="2026-03-01 10:00"))
    sheet(woo(**cells))
    assert make("cancel_order") == refunds


def test_a_later_export_can_show_the_payment(sheet):
    sheet(woo())
    sheet(woo(Order_Status="Completed"))
    assert (ledger("1"), Order.objects.get().payment_unknown) == ([("payment", "45.00")], False)


@pytest.mark.parametrize(
    ("paid", "refunded", "entries"),
    [
        ("120", "180", [("payment", "300.00"), ("refund", "180.00")]),
        ("300", "180", [("payment", "300.00"), ("refund", "180.00")]),
        ("0", "300", [("payment", "300.00"), ("refund", "300.00")]),
        ("0", "0", []),
    ],
)
def test_tmalls_paid_amount_is_net_of_the_refund(sheet, paid, refunded, entries):
    sheet(
        {"订单编号": "9", "总金额": "300", "买家实际支付金额": paid, "退款金额": refunded}, options=["--status", "paid"]
    )
    assert (exported("9")["total"], ledger("9")) == ("300.00", entries)


@pytest.mark.parametrize("between", [{"refunded": "0"}, {}])
def test_a_total_that_is_lowered_and_then_refunded_counts_once(sheet, between):
    sheet(plain(total="78", **between))
    sheet(plain(total="53", **between))
    assert Order.objects.get().payment_unknown
    sheet(plain(total="53", refunded="25"))
    assert make("cancel_order") == [53]


def test_the_shops_own_refund_stops_a_removal_but_not_a_cancellation(db):
    report(status="paid", payments=[PAID, REFUND])
    with pytest.raises(Refused, match="ask for a person"):
        make("remove_order_items", skus=["A"])
    assert make("cancel_order") == [100]


@pytest.mark.parametrize(("answer", "refunds"), [({"settled": True}, []), ({"refund": Decimal(50)}, [50])])
def test_the_shops_own_refund_stops_a_plain_acceptance(db, answer, refunds):
    report(payments=[PAID, REFUND])
    make("request_return", skus=["A"])
    with pytest.raises(Refused, match="already settled"):
        accept()
    assert accept(**answer) == refunds


def test_a_refund_for_an_accepted_return_stops_nothing(db):
    report(payments=[PAID, REFUND], returns=[{"kind": "return", "status": "accepted", "items": [{"sku": "A"}]}])
    make("request_return", skus=["B"])
    assert accept() == [50]


def test_returns_cover_a_debt_first_and_only_once(db):
    report(payments=[PAID | {"amount": "80"}])
    for sku, refunds in zip("ABC", ([], [30], [50]), strict=True):
        assert make("request_return", skus=[sku]) == accept() == refunds


def test_a_refund_that_comes_back_under_another_method_counts_once(db):
    report()
    make("request_return", skus=["A"], payment_method="gift")
    accept()
    report(payments=[PAID, REFUND])
    report(payments=[PAID, REFUND, REFUND | {"amount": "5"}])
    assert [amount for _kind, amount in ledger("1")] == ["150.00", "50.00"]
    assert ImportConflict.objects.get().stops_refunds


def test_a_total_that_a_refund_lowered_counts_once(sheet):
    sheet(shopify(Total="78"), mugs())
    for _again in range(2):
        sheet(shopify(Refunded_Amount="25", Financial_Status="partially_refunded"))
    assert make("cancel_order") == [53]


def test_what_a_taobao_buyer_did_not_pay_is_a_discount(db, tmp_path):
    orders, items = tmp_path / "orders.csv", tmp_path / "items.csv"
    orders.write_text("订单编号,买家会员名,订单状态,总金额,买家实际支付金额\n9,bob,买家已付款,100,80\n", "utf-8")
    items.write_text("订单编号,标题,价格,购买数量,商家编码\n9,x,20,1,A\n9,y,80,1,B\n", "utf-8")
    call_command("import_orders", orders, items)
    assert (exported("9")["total"], exported("9")["discount"]) == ("80.00", "20.00")
    assert make("remove_order_items", skus=["A"]) == [16]


@pytest.mark.parametrize(("number", "total"), [("1", "53"), ("#1", "999")])
def test_a_doubtful_row_with_no_buyer_needs_the_date_or_the_street(sheet, number, total):
    sheet(shopify())
    row = {"order_number": number, "status": "shipped", "total": total}
    with pytest.raises(CommandError, match="another buyer's order"):
        sheet(row)
    sheet(row | {"address": "1 Own St", "country": "US"})
    assert exported("#1")["status"] == "shipped"


def test_the_model_reads_declined_items_by_sku(db):
    report()
    make("request_return", skus=["A", "B"])
    accept(declined=[1], reason="Used.")
    assert describe_order(Order.objects.get(), 1).data["returns"][0]["declined"] == ["B"]


def test_the_webhook_and_the_export_give_our_refund_one_id(db, settings):
    settings.SUPPORT_WEBHOOK_URL = "http://127.0.0.1/never-sent"
    paid = PAID | {"id": "ch_1", "at": "2026-03-01T10:00:00Z"}
    report(status="paid", payments=[paid])
    make("remove_order_items", skus=["A"])
    (movement,) = json.loads(Delivery.objects.get(kind="webhook").body)["data"]["change"]["movements"]
    ours = REFUND | {"amount": "50.00", "id": movement["id"], "at": movement["at"]}
    assert exported("1")["payments"] == [paid | {"amount": "150.00"}, ours]
