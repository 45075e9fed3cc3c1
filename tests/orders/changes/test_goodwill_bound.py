"""Whatever a customer asks for, in any order and through any crash, they get no more than they paid plus their limit.

What they got is added up from the shop's own orders and payouts, and never from the record of gifts.
"""

import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from unittest.mock import patch

import pytest
from django.db import transaction
from django.utils import timezone

from orders.changes import CHANGES
from orders.changes.after_delivery import Review
from orders.changes.base import CUSTOMER, Actor, lock_customer
from orders.changes.staff import SendReplacement
from orders.common.errors import Refused
from orders.models import Order, Payment, Return, ShopWrite
from orders.pricing import paid_totals
from orders.store.importer import import_shop
from orders.writes import finishing, writing
from tests.helpers import deliver_all
from tests.orders.shops.shopify_shop import let_time_pass
from tests.orders.shops.woocommerce.conftest import woo  # noqa: F401
from tests.orders.shops.woocommerce.helpers import sync
from tests.orders.shops.woocommerce.test_coupons import coupon
from tests.samples import order, small_shop
from tests.shops.woocommerce import KETTLE, ago

SUPERVISOR = Actor.staff("sue", refund_limit=None)


class Crash(Exception):
    pass


class LocalShop:
    def __init__(self):
        lines = [{"sku": "white", "name": "Flask", "quantity": 2, "unit_price": "199.00"}]
        paid = {"total": "410.00", "payments": [{"kind": "payment", "amount": "410.00", "method": "wallet"}]}
        orders = [order(str(n), lines=lines, placed_at=f"{ago(days=1)}Z", **paid) for n in (1, 2, 3)]
        import_shop(small_shop() | {"orders": orders, "discount_codes": [{"code": "TEN", "percent": "10"}]})

    def deliver(self, sold):
        Order.objects.filter(pk=sold.pk).update(status="delivered", delivered_at=timezone.now())

    def break_down(self, chance):
        pass

    def work(self):
        pass

    settle = work

    def paid_back(self):
        return sum(entry.amount for entry in Payment.objects.filter(kind="refund"))


class WooCommerce:
    def __init__(self, woo):
        self.woo = woo
        woo.coupons.append(coupon())
        for key in (1, 2, 3):
            woo.place(key, {KETTLE: 2})
        sync()

    def deliver(self, sold):
        self.woo.touch(int(sold.shop_id), status="completed", date_completed_gmt=ago())
        sync()
        Order.objects.filter(pk=sold.pk).update(status="delivered", delivered_at=timezone.now())

    def break_down(self, chance):
        """The next write is turned away, or is made with its answer lost, or the gateway pays and then fails."""
        faults = iter([True])

        def strikes(request):
            return request.method != "GET" and next(faults, False)

        match chance.choice(["before", "after", "gateway"]):
            case "before":
                self.woo.before = lambda request: (502, "", {}) if strikes(request) else None
            case "after":
                self.woo.after = strikes
            case "gateway":
                self.woo.times_out = True

    def work(self):
        deliver_all()
        self.woo.times_out = False

    def settle(self):
        let_time_pass()
        sync()

    def paid_back(self):
        return sum(map(Decimal, self.woo.paid_back))


class Play:
    def __init__(self, shop, seed):
        self.shop, self.chance, self.cards, self.given_by_staff = shop, random.Random(seed), [], 0
        self.sold = list(Order.objects.order_by("number"))
        self.paid = sum(sold.total for sold in self.sold)
        line = self.sold[0].lines.get()
        self.sku, self.price = line.sku, paid_totals(self.sold[0])[0] / line.quantity
        self.shipping = self.sold[0].total - self.price * line.quantity
        for sold in self.sold[:2]:
            shop.deliver(sold)

    def step(self):
        steps = {self.ask: 9, self.confirm: 2, self.review: 2, self.replace: 1, self.deliver: 1, self.crash: 2}
        with suppress(Refused, Crash):
            self.chance.choices(list(steps), list(steps.values()))[0]()
        if self.chance.random() < 0.7:
            self.shop.work()

    def ask(self):
        """Some cards are left open, as in another conversation, and confirmed after other changes."""
        skus, choice = [self.sku] * self.chance.choice([1, 1, 2]), self.chance.choice
        problem = {"problem": choice(Return.Problem.values), "remedy": choice(Return.Remedy.values)}
        name, arguments = choice(
            [
                ("report_problem", problem | {"skus": skus}),
                ("report_problem", problem | {"skus": [self.sku]}),
                ("report_problem", problem),
                ("request_return", {"skus": skus}),
                ("apply_discount_code", {"code": "TEN"}),
                ("cancel_order", {}),
            ]
        )
        sold = choice(Order.objects.order_by("pk"))
        change = CHANGES[name](order_number=sold.number, **arguments)
        self.cards.append((change, change.check(sold.customer)))
        if self.chance.random() < 0.7:
            self.confirm(-1)

    def confirm(self, position=None):
        if self.cards:
            change, terms = self.chance.choice(self.cards) if position is None else self.cards[position]
            with transaction.atomic():
                writing.begin(change.decide(lock_customer(self.sold[0].customer_id), terms, CUSTOMER))

    def review(self):
        waiting = list(Return.objects.filter(status__in=Return.OPEN))
        if not waiting:
            return
        request, accept = self.chance.choice(waiting), self.chance.random() < 0.7
        with transaction.atomic():
            writing.begin_review(request, Review(accept, received=accept and request.kind == "return"), SUPERVISOR)
        if accept and request.kind == "problem":
            is_lost = request.problem == "not_received" and len(request.items) == 2
            self.given_by_staff += self.price * len(request.items) + self.shipping * is_lost

    def replace(self):
        sold = self.chance.choice(Order.objects.order_by("pk"))
        change = SendReplacement(order_number=sold.number, problem="damaged", skus=[self.sku])
        with transaction.atomic():
            customer = lock_customer(sold.customer_id)
            writing.begin(change.decide(customer, change.check(customer, actor=SUPERVISOR), SUPERVISOR))
        self.given_by_staff += self.price

    def deliver(self):
        waiting = list(Order.objects.filter(status="paid").order_by("pk"))
        if waiting:
            self.shop.deliver(self.chance.choice(waiting))

    def crash(self):
        if self.chance.random() < 0.5:
            self.shop.break_down(self.chance)
            self.ask()
            return
        with patch.object(finishing, "record_change", side_effect=Crash):
            self.ask()
            self.shop.work()

    def got(self):
        """Money paid back, and the goods and shipping that the customer keeps."""
        kept = 0
        for sold in Order.objects.exclude(status="cancelled"):
            units = sum(line.quantity for line in sold.lines.all())
            assert sum(len(entry.skus_taken()) for entry in sold.returns.all()) <= units
            sent_back = sum(len(entry.skus_taken()) for entry in sold.returns.filter(kind="return", status="accepted"))
            kept += self.price * (units - sent_back) + (0 if sold.replaces else self.shipping)
        return self.shop.paid_back() + kept


def play(shop, seed, settings, steps):
    settings.SUPPORT_DELIVERED_WAIT_DAYS, settings.SUPPORT_AUTO_REFUND_UP_TO = 0, 1000
    game = Play(shop, seed)
    limit = settings.SUPPORT_GOODWILL_UP_TO = int(game.price * game.chance.choice([0, 11, 15, 25, 25]) / 10)
    for _step in range(steps):
        game.step()
    shop.settle()
    assert shop.paid_back() <= game.paid
    assert game.got() <= game.paid + limit + game.given_by_staff
    return Counter(ShopWrite.objects.filter(status="done").values_list("change", flat=True))


@pytest.mark.django_db
def test_in_a_local_shop(settings):
    made = Counter()
    for seed in range(12):
        with transaction.atomic():
            made += play(LocalShop(), seed, settings, steps=25)
            transaction.set_rollback(True)
    kinds = {"report_problem", "replacement", "accept_problem", "accept_return", "apply_discount_code", "cancel_order"}
    assert kinds <= set(made)


@pytest.mark.parametrize("seed", range(4))
def test_in_woocommerce(woo, settings, seed):
    assert play(WooCommerce(woo), seed, settings, steps=20)
