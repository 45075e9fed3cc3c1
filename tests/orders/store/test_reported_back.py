"""The shop's system reports a change that was made here."""

import pytest

from orders.models import HistoryEntry, ImportConflict, Line, Order, Payment, PaymentMethod
from orders.store.importer import import_shop
from tests.helpers import exported

PAN = {"sku": "PAN", "name": "Pan", "quantity": 1, "unit_price": "50.00"}
MUG = {"sku": "MUG", "name": "Mug", "quantity": 1, "unit_price": "50.00"}
PAID = {"kind": "payment", "amount": "80.00", "method": "visa"}
SOLD = {"number": "1", "customer": "ann", "status": "paid", "currency": "USD", "total": "80.00", "discount": "20.00"}


def report(**fields):
    import_shop({"orders": [SOLD | {"lines": [PAN, MUG], "payments": [PAID]} | fields]})


def report_balance(balance):
    methods = [{"id": "visa", "kind": "card"}, {"id": "gift", "kind": "gift_card", "balance": balance}]
    import_shop({"customers": [{"id": "ann", "payment_methods": methods}]})


@pytest.fixture(autouse=True)
def order(db):
    """The mug has been removed here."""
    report_balance("0")
    report()
    Order.objects.update(total=40, discount=10)
    Line.objects.filter(sku="PAN").update(total=40)
    Line.objects.filter(sku="MUG").update(quantity=0, total=0)
    order = Order.objects.get()
    order.payments.create(kind="refund", amount=40, method="visa", made_here=True)
    return order


@pytest.mark.parametrize("method", [{}, {"method": "visa"}])
@pytest.mark.parametrize(
    ("reports", "left"),
    [
        ([["40"]], 40),
        ([["44"]], 36),
        ([["44"], ["44", "5"]], 31),
        ([["10"]], 30),
        ([["10"], ["50"]], 30),
        ([["40"], ["70"]], 10),
        ([["10", "44"]], 26),
    ],
)
def test_our_refund_counts_once_and_the_shops_own_count_too(method, reports, left):
    for amounts in reports:
        report(payments=[PAID, *({"kind": "refund", "amount": amount} | method for amount in amounts)])
    assert sum(entry.signed_amount for entry in Payment.objects.filter(order__number="1")) == left
    assert not ImportConflict.objects.exists()


def test_our_refund_may_come_back_as_a_smaller_payment():
    report(payments=[PAID | {"amount": "40.00"}])
    assert sum(entry.signed_amount for entry in Payment.objects.filter(order__number="1")) == 40


@pytest.mark.parametrize("lines", [[PAN], [PAN, MUG | {"quantity": 0}], [PAN, MUG]])
@pytest.mark.parametrize("total", ["40.00", "80.00"])
def test_our_lines_and_sums_stay_together(lines, total):
    before = exported("1")
    report(lines=lines, total=total, tax="0")
    assert exported("1") == before
    assert not ImportConflict.objects.exists()


def test_a_different_change_by_the_shop_is_not_mixed_with_ours():
    before = exported("1")
    report(lines=[PAN, MUG | {"quantity": 2}], total="130.00", tax="10.00")
    assert exported("1") == before
    assert ImportConflict.objects.count() == 2


def test_the_shops_counts_reach_lines_that_were_changed_here():
    report(lines=[PAN | {"shipped_quantity": 1}, MUG | {"shipped_quantity": 0}])
    assert [(line["quantity"], line["shipped_quantity"]) for line in exported("1")["lines"]] == [(1, 1), (0, 0)]


def test_a_return_that_was_accepted_in_part_counts_once(order):
    order.returns.create(kind="return", status="accepted", items=[{"sku": "PAN"}], made_here=True)
    report(returns=[{"kind": "return", "items": [{"sku": "PAN"}, {"sku": "MUG"}]}])
    assert order.returns.count() == 1


def test_a_balance_can_return_to_an_earlier_value():
    HistoryEntry.objects.create(customer_id="ann", actor="customer", change="change_default_address")
    report_balance("50")
    report_balance("0")
    assert PaymentMethod.objects.get(code="gift").balance == 0
