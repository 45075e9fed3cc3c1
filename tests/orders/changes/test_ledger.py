from decimal import Decimal

from django.db import transaction

from orders.changes.base import Actor
from orders.changes.ledger import Ledger
from orders.changes.staff import Refund
from orders.models import Order
from orders.writes.writing import begin


def test_a_local_refund_is_only_its_entry_so_taking_that_out_frees_the_amount(shop):
    order, sue = Order.objects.get(number="A2025"), Actor.staff("sue")
    paid, refund = Ledger(order).net, Refund(order_number="A2025", amount=Decimal(10), reason="Late")
    with transaction.atomic():
        begin(refund.decide(order.customer, refund.check(order.customer, actor=sue), sue))
    assert Ledger(order).net == paid - 10

    order.payments.filter(kind="refund").delete()
    assert Ledger(order).net == paid
