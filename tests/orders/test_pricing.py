from decimal import Decimal

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.changes import CHANGES
from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.common.errors import Refused
from orders.models import Customer, Order, Return, Variant
from orders.money import round_money
from orders.pricing import added_tax, list_total, paid_totals, portion, total_without
from orders.store.importer import import_shop
from orders.writes.writing import begin, begin_review
from tests.samples import order, small_shop

COINS = {"JPY": Decimal(1), "USD": Decimal("0.01"), "KWD": Decimal("0.001")}
PRICES = {"white": 199, "green": 239, "small": 149}
skus = st.sampled_from(list(PRICES))


@given(st.sampled_from(list(COINS)), st.integers(0, 9999), *[st.integers(0, 9)] * 3)
@settings(max_examples=500)
def test_taking_units_out_leaves_the_shares_of_refunded_ones_alone(currency, coins, refunded, taken, others):
    total, quantity = coins * COINS[currency], refunded + taken + others + 1
    rest = total_without(total, taken, quantity, refunded, currency)
    assert 0 <= rest <= total_without(total, max(0, taken - 1), quantity, refunded, currency) <= total
    assert portion(rest, refunded, quantity - taken, currency) == portion(total, refunded, quantity, currency)


@st.composite
def sales(draw):
    """An order with a discount, a fee and tax on top or included. Any part may be paid, and any may have shipped."""
    currency = draw(st.sampled_from(list(COINS)))
    lines, in_parts, tax_included = [], draw(st.booleans()), draw(st.booleans())
    off = draw(st.sampled_from([0, 30, -7]))  # It was bought in a sale, or before prices fell.
    for sku in draw(st.lists(skus, min_size=1, max_size=3)):
        quantity = draw(st.integers(1, 4))
        lines.append({"sku": sku, "name": "Flask", "quantity": quantity, "unit_price": str(PRICES[sku] - off)})
        if in_parts:
            lines[-1]["shipped_quantity"] = draw(st.integers(0, quantity))
    listed = sum(int(line["unit_price"]) * line["quantity"] for line in lines)
    discount, tax = (round_money(Decimal(listed * draw(st.integers(0, n))) / 97, currency) for n in (90, 25))
    goods = listed - discount + (0 if tax_included else tax)
    fee = draw(st.sampled_from([0, 0, 5])) if tax_included else 0
    total = goods + fee + 12
    if fee:  # Only the lines' own totals can tell a fee from a smaller discount.
        left = goods
        for line in lines[1:]:
            line["total"] = str(portion(goods, int(line["unit_price"]) * line["quantity"], listed, currency))
            left -= Decimal(line["total"])
        lines[0]["total"] = str(left)
    paid = draw(st.sampled_from([total, total, round_money(total / 3, currency)]))
    payments = [{"kind": "payment", "amount": str(paid), "method": "wallet"}]
    sums = {"total": str(total), "discount": str(discount), "tax": str(tax), "tax_included": tax_included}
    return order("X", currency=currency, lines=lines, payments=payments, **sums)


def make(name, **arguments):
    change, customer = CHANGES[name](order_number="X", **arguments), Customer.objects.get(pk="lin")
    begin(change.decide(customer, change.check(customer), Actor("customer")))


def answer(request, *, accept=True, declined=()):
    begin_review(request, Review(accept, declined=declined, reason="Checked"), Actor.staff("test", refund_limit=None))


def play(sale, step, sku, other):
    latest = Return.objects.filter(status="requested").last()
    if step == "remove":
        make("remove_order_items", skus=[sku])
    elif step == "swap":
        make("change_order_items", swaps=[{"sku": sku, "new_sku": other}])
    elif step == "sale":
        Variant.objects.filter(sku=sku).update(price=PRICES[sku] // 2, regular_price=PRICES[sku])
    elif step == "move":
        make("change_order_payment", payment_method="card")
    elif step == "deliver":
        Order.objects.filter(number="X", status="paid").update(status="delivered")
    elif step == "return":
        make("request_return", skus=list({sku: 1, other: 1}))
    elif step == "import":
        import_shop({"orders": [sale | {"shipments": [{"tracking_number": sku}]}]})
    elif latest:
        answer(latest, accept=step != "reject", declined=[0] if step == "part" else [])


def undo_everything():
    for request in Return.objects.filter(status="requested"):
        answer(request, accept=False)
    sold = Order.objects.get(number="X")
    if sold.status == "cancelled":
        return
    sent = [line.sku for line in sold.lines.all() for _ in range(sold.units_shipped(line))]
    for line in sold.lines.all():
        for _ in range(line.quantity - sold.units_shipped(line)):
            make("remove_order_items", skus=[line.sku])
    for request in sold.returns.all():
        for sku in request.skus_taken():
            sent.remove(sku)
    for sku in sent:
        Order.objects.filter(number="X").update(status="delivered")
        make("request_return", skus=[sku])
        answer(Return.objects.last())


def net():
    return sum(entry.signed_amount for entry in Order.objects.get(number="X").payments.all())


def check_sales(examples):
    import_shop(small_shop())
    names = ["remove", "swap", "sale", "move", "deliver", "return", "return", "accept", "reject", "part", "import"]

    @given(sales(), st.lists(st.tuples(st.sampled_from(names), skus, skus), min_size=5, max_size=12))
    @settings(max_examples=examples)
    def holds(sale, steps):
        with transaction.atomic():
            import_shop({"orders": [sale]})
            not_goods = Decimal(sale["total"]) - sum(paid_totals(Order.objects.get(number="X")))
            assert not_goods in (12, 17)
            for step in steps:
                try:
                    with transaction.atomic():
                        play(sale, *step)
                except Refused:
                    continue
                now = Order.objects.get(number="X")
                assert net() >= 0
                assert sum(map(list_total, now.lines.all())) - now.discount + not_goods + added_tax(now) == now.total
                assert sum(paid_totals(now)) + not_goods == now.total
            undo_everything()
            now = Order.objects.get(number="X")
            assert all(entry.amount % COINS[now.currency] == 0 for entry in now.payments.all())
            if now.status == "cancelled":
                assert net() == 0
            elif sale["payments"][0]["amount"] == sale["total"]:
                assert net() == not_goods  # Shipping and fees are spent once anything has left.
            transaction.set_rollback(True)

    holds()


@pytest.mark.django_db
def test_refunds_never_exceed_payments_and_undoing_everything_refunds_what_was_paid():
    check_sales(examples=12)


def test_a_removal_fixes_what_was_paid_for_every_line(shop):
    lines = [{"sku": sku, "name": "Flask", "quantity": 1, "unit_price": "100.00"} for sku in PRICES]
    import_shop({"orders": [order("X", total="112.00", lines=lines)]})
    with transaction.atomic():
        make("remove_order_items", skus=["white"])
    assert [str(line.total) for line in Order.objects.get(number="X").lines.all()] == ["0.00", "33.34", "33.33"]
