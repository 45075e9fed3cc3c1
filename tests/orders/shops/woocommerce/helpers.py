from io import StringIO

from django.core.management import call_command
from django.db import transaction

from orders.changes.base import Actor
from orders.changes.staff import changes_for
from orders.models import Order
from orders.writes import writing
from tests.helpers import deliver_all


def sync(*flags):
    call_command("sync_shop", *flags, stdout=(output := StringIO()))
    return output.getvalue()


def as_staff(name, number="1", **arguments):
    """A supervisor makes the change, and the worker carries it out."""
    actor, customer = Actor.staff("sue", refund_limit=None), Order.objects.get(number=number).customer
    change = changes_for(actor)[name](order_number=number, **arguments)
    with transaction.atomic():
        writing.begin(change.decide(customer, change.check(customer, actor=actor), actor))
    deliver_all()
