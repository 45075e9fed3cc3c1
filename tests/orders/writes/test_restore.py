"""The database goes back to a backup, and the shop does not. A savepoint stands for the backup."""

from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import count
from unittest.mock import patch

import pytest
from django.core.cache import cache
from django.db import transaction
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.models import Return, ShopWrite
from orders.shops import connected_shop
from orders.writes import writing
from tests.helpers import Chat, Staff
from tests.orders.shops.shopify_shop import connected_shopify, let_time_pass, sync
from tests.orders.shops.woocommerce.conftest import woo  # noqa: F401
from tests.orders.shops.woocommerce.helpers import as_staff
from tests.orders.shops.woocommerce.test_sums import ship_free
from tests.shops.woocommerce import ago

SUE = Actor.staff("sue", refund_limit=None)
few = settings(
    max_examples=5, deadline=None, phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck)
)
# A moment is a call to the shop. The first is before the customer confirms, and the last ones are after all is done.
moments = st.integers(0, 9)


class Crash(BaseException):
    pass


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    cache.clear()


def restore_during(work, backup_at, crash_after):
    shop, clock, backup = connected_shop(), count(), []

    def tick():
        moment = next(clock)
        if moment == backup_at:
            backup.append(transaction.savepoint())
        if moment > backup_at + crash_after:
            raise Crash

    def timed(call):
        return lambda *arguments: tick() or call(*arguments)

    with patch.multiple(shop, read_order=timed(shop.read_order), apply=timed(shop.apply)), suppress(Crash):
        tick()
        work()
    if backup:
        transaction.savepoint_rollback(backup[0])


def change_across_a_restore(customer, number, tool, arguments, backup_at, crash_after):
    """The refund's status, once the customer has confirmed again whatever the restore has lost."""
    sync("--full")
    chat = Chat(customer)
    proposal = chat.propose(tool, order_number=number, **arguments)

    def work():
        chat.decide(proposal)
        let_time_pass()

    restore_during(work, backup_at, crash_after)
    work()
    assert chat.actions[0]["status"] == "done", chat.said("system")
    return ShopWrite.objects.get(change="refund").status


@pytest.mark.parametrize(
    ("tool", "arguments", "owed"),
    [("cancel_order", {}, "62.89"), ("remove_order_items", {"skus": ["SOCKS-M"]}, "6.43")],
)
@few
@given(backup_at=moments, crash_after=moments, times_out=st.booleans())
@example(backup_at=0, crash_after=9, times_out=True)
@example(backup_at=1, crash_after=9, times_out=False)
def test_woocommerce_never_pays_twice_and_no_refund_vanishes(
    woo, tool, arguments, owed, backup_at, crash_after, times_out
):
    woo.paid_back, woo.times_out = [], times_out
    woo.place(1, off="0.4")
    with undone():
        status = change_across_a_restore("8", "1", tool, arguments, backup_at, crash_after)
    assert (status, woo.paid_back) in [("done", [owed]), ("in_doubt", [owed] if times_out else []), ("in_doubt", [])]


@pytest.fixture
def shopify(settings, transactional_db):
    with connected_shopify(settings) as shop:
        yield shop


@few
@given(backup_at=moments, crash_after=moments, outcome=st.sampled_from(["SUCCESS", "PENDING"]))
@example(backup_at=0, crash_after=9, outcome="PENDING")
def test_shopify_never_pays_twice_and_no_refund_vanishes(shopify, backup_at, crash_after, outcome):
    shopify.orders.clear()
    shopify.refund_status = outcome
    order = shopify.add_order(shopify.ada, {shopify.white: 2})
    with undone():
        status = change_across_a_restore(str(shopify.ada.id), order.name, "cancel_order", {}, backup_at, crash_after)
    sent = [each.amount for each in order.transactions if each.kind == "REFUND"]
    assert (status, sent) in [("done" if outcome == "SUCCESS" else "pending", [49]), ("in_doubt", [])]


@pytest.mark.parametrize("syncs_first", [False, True])
def test_a_return_that_was_refunded_in_part_is_not_paid_again_by_accepting_it(woo, syncs_first):
    woo.place(1, off="0.4", status="completed", date_completed_gmt=ago(days=6))
    sync()
    chat = Chat("8")
    chat.decide(chat.propose("request_return", order_number="1", skus=["SOCKS-M", "SOCKS-M"]))

    def accept(**review):
        with transaction.atomic():
            writing.begin_review(Return.objects.get(status="requested"), Review(accept=True, **review), SUE)
        let_time_pass()

    with undone():
        accept(declined=[1], reason="One is worn.")
    if syncs_first:
        sync("--full")
    accept()
    refund = ShopWrite.objects.get(change="refund")
    assert (woo.paid_back, refund.status, "$6.43" in refund.reason) == (["6.43"], "to_approve", True)


def test_a_lost_refund_that_left_only_its_mark_puts_another_in_doubt(woo):
    woo.place(1)
    sync()
    with undone():
        woo.times_out = True
        as_staff("refund", amount="10", reason="Late")
    woo.times_out = False
    as_staff("refund", amount="10", reason="It came late")
    refund = ShopWrite.objects.get()
    assert (refund.status, len(woo.paid_back)) == ("in_doubt", 1)

    writing.try_again(refund, SUE, looked_after=0)
    let_time_pass()
    assert (ShopWrite.objects.get().status, sum(map(Decimal, woo.paid_back))) == ("done", 20)


def test_a_change_that_staff_had_allowed_keeps_its_refund_when_they_allow_it_again(woo, request):
    request.getfixturevalue("settings").SUPPORT_AUTO_REFUND_UP_TO = 0
    ship_free(woo)
    chat, staff = Chat("8"), Staff("sue", "Supervisor")
    chat.decide(chat.propose("remove_order_items", order_number="1", skus=["KETTLE"]))

    def allow():
        staff.client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "allow"})
        let_time_pass()

    with undone():
        allow()
    sync("--full")
    allow()
    assert chat.actions[0]["status"] == "done"
    assert ShopWrite.objects.get(change="refund", status="to_approve").amount == Decimal("38.61")
