from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from orders.changes import CHANGES
from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.common.errors import Refused
from orders.models import Customer, Order, PaymentMethod, Return
from orders.store.importer import import_shop
from orders.writes.writing import begin, begin_review
from tests.samples import order, small_shop

skus = st.sampled_from(["white", "white", "green", "small"])
methods = st.sampled_from(["wallet", "card", "gift"])
swaps = st.lists(st.fixed_dictionaries({"sku": skus, "new_sku": skus}), min_size=1, max_size=2)
steps = st.tuples(
    st.sampled_from(["X", "Y"]),
    st.one_of(
        st.tuples(st.sampled_from(["cancel_order", "deliver", "deliver", "accept", "accept", "reject"]), st.just({})),
        st.tuples(st.just("change_order_payment"), st.fixed_dictionaries({"payment_method": methods})),
        st.tuples(
            st.sampled_from(["change_order_items", "request_exchange"]),
            st.fixed_dictionaries({"swaps": swaps, "payment_method": methods}),
        ),
        st.tuples(
            st.just("request_return"),
            st.fixed_dictionaries({"skus": st.lists(skus, min_size=1, max_size=2), "payment_method": methods}),
        ),
    ),
)


def play(number, name, arguments):
    if name == "deliver":
        Order.objects.filter(number=number, status="paid").update(status="delivered")
    elif name in ("accept", "reject"):
        for request in Return.objects.filter(order__number=number, status="requested"):
            begin_review(request, Review(accept=name == "accept"), Actor.staff("test", refund_limit=None))
    else:
        change, customer = CHANGES[name](order_number=number, **arguments), Customer.objects.get(pk="lin")
        begin(change.decide(customer, change.check(customer), Actor("customer")))


SWAP = {"swaps": [{"sku": "white", "new_sku": "small"}], "payment_method": "gift"}
EVERY_STEP = [
    ("X", ("change_order_payment", {"payment_method": "gift"})),
    ("X", ("change_order_items", SWAP)),
    ("X", ("cancel_order", {})),
    ("Y", ("deliver", {})),
    ("Y", ("request_return", {"skus": ["white"], "payment_method": "gift"})),
    ("Y", ("reject", {})),
    ("Y", ("request_exchange", SWAP)),
    ("Y", ("accept", {})),
]


def check_sequences(examples):
    import_shop(small_shop())
    # Two units at 199 were bought for 211, so refunds at list price would overshoot.
    lines = [{"sku": "white", "name": "Flask", "quantity": 2, "unit_price": "199.00"}]
    import_shop({"orders": [order("X", lines=lines), order("Y", "delivered", lines=lines)]})
    played = Counter()

    @given(st.lists(steps, min_size=6, max_size=14))
    @example(EVERY_STEP)
    @settings(max_examples=examples)
    def holds(sequence):
        with transaction.atomic():
            for number, (name, arguments) in sequence:
                with suppress(Refused), transaction.atomic():
                    play(number, name, arguments)
                    played[name] += 1
                changed = Order.objects.get(number=number)
                assert sum(entry.signed_amount for entry in changed.payments.all()) >= 0
            spent = 0
            for each in Order.objects.filter(number__in=["X", "Y"]):
                spent += sum(entry.signed_amount for entry in each.payments.filter(method="gift"))
                held = Counter(line.sku for line in each.lines.all() for _ in range(line.quantity))
                sent_back = Counter(item["sku"] for r in each.returns.exclude(status="rejected") for item in r.items)
                assert sent_back <= held
                assert held.total() == 2
            assert PaymentMethod.objects.get(customer="lin", code="gift").balance == 250 - spent >= 0
            transaction.set_rollback(True)

    holds()
    assert len(played) == 8


@pytest.mark.django_db
def test_no_sequence_of_changes_makes_money_or_returns_a_unit_twice():
    check_sequences(examples=15)
