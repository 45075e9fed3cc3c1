"""The shop's system reports a change that was made here."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.changes.after_delivery import Review, terms_of_review
from orders.changes.base import Actor
from orders.changes.before_shipping import CancelOrder
from orders.changes.ledger import Ledger
from orders.changes.staff import Refund
from orders.common.errors import Refused
from orders.models import HistoryEntry, ImportConflict, Line, Order, Payment, PaymentMethod
from orders.store.importer import import_shop
from orders.store.merge.ledger import in_question, merged_ledger, settled_ledger, total, without
from orders.store.records import PaymentRecord
from tests.helpers import exported
from tests.orders.admin.forms import opened, url_of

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
    order.payments.create(kind="refund", amount=40, method="visa", reference="ours", made_here=True)
    return order


def refunds(*amounts, **fields):
    return [PAID, *({"kind": "refund", "amount": amount} | fields for amount in amounts)]


def left():
    return sum(entry.signed_amount for entry in Payment.objects.filter(order__number="1"))


def settle(client, *answers):
    url = url_of(ImportConflict.objects.get(settled=False))
    seen = client.get(url).context["form"].initial["seen"]
    return client.post(url, {"seen": seen} | {f"entry_{n}": answer for n, answer in enumerate(answers)})


@pytest.mark.parametrize("method", [{}, {"method": "visa"}])
@pytest.mark.parametrize(
    ("reports", "kept"),
    [([["40"]], 40), ([["40"], ["40", "5"]], 35), ([["40"], ["70"]], 10), ([["10", "40"]], 30), ([["15", "25"]], 40)],
)
def test_our_refund_counts_once_and_the_shops_own_count_too(method, reports, kept):
    for amounts in reports:
        report(payments=refunds(*amounts, **method))
    assert left() == kept
    assert not ImportConflict.objects.exists()


@pytest.mark.parametrize("amount", ["38", "40", "53"])
def test_under_its_id_our_refund_is_known_at_any_amount(amount):
    report(payments=refunds(amount, id="ours"))
    assert Payment.objects.get(kind="refund", made_here=True).amount == Decimal(amount)
    assert (left(), ImportConflict.objects.count()) == (80 - Decimal(amount), 0)


def test_our_refund_may_come_back_as_a_smaller_payment_and_then_as_a_refund_too():
    report(payments=[PAID | {"amount": "40.00"}])
    assert left() == 40
    report(payments=[PAID | {"amount": "40.00"}, *refunds("40")[1:]])
    assert (left(), ImportConflict.objects.count()) == (40, 0)


@pytest.mark.parametrize(
    ("theirs", "answer", "kept"),
    [
        (refunds("40.01"), "included", "39.99"),
        (refunds("53"), "included", "27"),
        (refunds("38"), "included", "42"),
        (refunds("10"), "separate", "30"),
        (refunds("10", "44"), "included", "26"),
        (refunds("40", method="gift"), "included", "40"),
        ([PAID | {"amount": "36"}], "included", "36"),
    ],
)
def test_any_other_amount_is_not_added_until_staff_say_what_it_is(admin_client, order, theirs, answer, kept):
    report(payments=theirs)
    assert (left(), order.has_refunds_stopped()) == (40, True)
    settle(admin_client, answer)
    assert (left(), order.has_refunds_stopped()) == (Decimal(kept), False)
    report(payments=[*theirs, PAID | {"amount": "0"}], status="shipped")
    assert (left(), order.has_refunds_stopped()) == (Decimal(kept), False)


def test_nothing_is_refunded_meanwhile_by_any_path(admin_client, order):
    staff = Actor.staff("sam", refund_limit=None)
    request = order.returns.create(kind="return", items=[{"sku": "PAN"}])
    report(payments=refunds("53"))
    for change in (CancelOrder(order_number="1"), Refund(order_number="1", amount=5, reason="Late")):
        with pytest.raises(Refused, match="import conflict"):
            change.check(order.customer, actor=staff)
    with pytest.raises(Refused, match="import conflict"):
        terms_of_review(request, Review(accept=True))
    with pytest.raises(Refused, match="import conflict"):
        Ledger(order).write(Ledger(order).full_refund())
    entry = {"payments-TOTAL_FORMS": 3, "payments-2-kind": "refund", "payments-2-amount": "5"}
    assert "import conflict" in admin_client.post(url_of(order), opened(admin_client, order) | entry).text
    assert left() == 40


def test_only_an_answer_about_the_latest_ledger_settles_it(admin_client, order):
    report(payments=refunds("53"))
    report(payments=refunds("53", "2"))
    conflict = ImportConflict.objects.get()
    admin_client.post("/admin/orders/importconflict/", {"action": "settle", "_selected_action": conflict.pk})
    settle(admin_client)
    admin_client.post(url_of(conflict), {"seen": "another", "entry_0": "included"})
    assert order.has_refunds_stopped()
    settle(admin_client, "included")
    assert left() == 25


def test_a_refund_that_an_earlier_release_split_stays_as_it_is(order):
    report(payments=refunds("40"))
    order.payments.create(kind="refund", amount=12)
    Order.objects.update(imported=Order.objects.get().imported.replace('"40.00"', '"52.00"'))
    report(payments=refunds("52", "3"))
    assert (left(), ImportConflict.objects.count()) == (25, 0)


@given(st.lists(st.tuples(st.sampled_from(["ours", "own", "report"]), st.integers(1, 9)), max_size=12), st.booleans())
def test_with_ids_or_honest_answers_each_refund_counts_once(steps, is_running):
    """The shop pays ours some time later. Each amount has a digit of its own, so that none is alike by chance."""
    ledger, made_here, paid, last = [], [], [], []
    for position, (step, digit) in enumerate([*steps, ("report", 9)]):
        entry = PaymentRecord.model_construct(kind="refund", amount=Decimal(digit * 10**position), id=str(position))
        if step == "ours":
            ledger, made_here = [*ledger, entry], [*made_here, entry]
        elif step == "own":
            paid = [*paid, entry]
        else:
            paid = paid + without(made_here, paid)[: digit // 3]
            running = [PaymentRecord.model_construct(kind="refund", amount=total(paid))] if paid else []
            theirs = running if is_running else paid
            merged = merged_ledger(last, ledger, theirs, made_here)
            if merged is None:
                included = [each for each in in_question(ledger, theirs, made_here) if each in paid]
                merged = settled_ledger(ledger, theirs, made_here, included)
            ledger, last = merged, theirs
            assert total(ledger) == total(paid + without(made_here, paid))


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
