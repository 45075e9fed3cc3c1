"""Writes, and staff's refunds in a local shop, that were stored before every change took one path."""

from django.core.management import call_command
from django.utils import timezone

from orders.changes.ledger import Ledger
from orders.changes.refund_limit import refunded_by_staff
from orders.models import Order, ShopWrite
from support_bot.models import Turn
from tests.test_migrating_links import before

__all__ = ["before"]  # A fixture.
NOW = timezone.now()
ENDINGS = [
    ("sent", {"status": "done", "give_up_at": NOW, "first_tried_at": NOW, "decided_by": "staff:sue"}),
    ("found", {"status": "done", "give_up_at": NOW}),
    ("found", {"status": "done"}),
    ("by_hand", {"status": "done", "first_tried_at": NOW, "decided_by": "staff:sue"}),
    ("lapsed", {"status": "refused"}),
    ("declined", {"status": "refused", "decided_by": "staff:sue"}),
    ("", {"status": "by_hand"}),
]


def refund_of(amount):
    return {"change": "refund", "movements": [{"kind": "refund", "amount": amount, "method": {}}]}


def test_endings_refund_limits_and_unread_outcomes_keep_their_meaning(before):
    """These share a test because migrating down and up again takes seconds."""
    customer = before("orders.Customer").objects.create(id="lin")
    ended, local, connected = (customer.orders.create(number=n, number_key=n, total=100) for n in "ABC")
    for _ending, fields in ENDINGS:
        customer.shop_writes.create(order=ended, change="refund", terms={}, amount=10, **fields)
    by_sue = {"change": "refund", "actor": "staff:sue"}
    write = customer.shop_writes.create(order=connected, terms=refund_of("7"), amount=7, status="done", **by_sue)
    for order, amount in [(local, "20"), (local, "5"), (None, "5"), (connected, "7")]:
        customer.history.create(order=order, details=refund_of(amount), **by_sue)
    customer.history.create(order=local, details=refund_of("40"), change="cancel_order", actor="customer")
    chat = before("support_bot.Conversation").objects.create(customer=customer)
    in_the_shop, here = (chat.actions.create(input={}, terms={}, expires_at=NOW, write=each) for each in (write, None))
    turns = [
        {"action": in_the_shop, "text": "Refunded."},
        {"card": {"kind": "receipt", "title": ""}, "text": "Accepted."},
        {"action": in_the_shop},
        {"action": here, "text": "Cancelled."},
    ]
    for seq, fields in enumerate(turns):
        chat.turns.create(seq=seq, author="system", **fields)
    call_command("migrate", verbosity=0)

    assert [each.ending for each in ShopWrite.objects.filter(order__number="A")] == [name for name, _ in ENDINGS]
    assert Ledger(Order.objects.get(number="A")).paid_by_hand() == 10
    assert [refunded_by_staff(Order.objects.get(number=number)) for number in "BC"] == [25, 7]
    assert not ShopWrite.objects.filter(awaits_report=True).exists()
    assert [turn.is_outcome for turn in Turn.objects.all()] == [True, True, False, False]
