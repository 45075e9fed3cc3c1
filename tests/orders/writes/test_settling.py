"""Staff have seen to a task in the shop itself."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Order, ShopWrite
from orders.shops.base import ShopUnavailable
from tests.helpers import deliver_all
from tests.support_bot.desk.views.test_shop_writes import cancel, last_said, live  # noqa: F401


def refund():
    return ShopWrite.objects.get(change="refund")


def test_a_look_up_only_refreshes_the_order_and_the_outbox_ends_the_refund(live, chat, model):
    cancel(chat)
    live.refund("L100", 211)
    Order.objects.update(read_at=timezone.now() - timedelta(hours=1))
    told = chat.said("system")
    model.will_call("get_order", order_number="L100")
    chat.say("Where is my money?")
    assert Order.objects.get(number="L100").payments.filter(kind="refund").exists()
    assert (refund().status, chat.said("system")) == ("to_approve", told)

    deliver_all()
    assert (refund().status, refund().ending) == ("done", "found")
    assert chat.said("system") == [*told, "The shop has refunded CN¥211.00 for order L100."]


def test_no_terms_are_offered_while_a_paid_refund_would_count_twice(live, chat):
    live.changes |= {"remove_order_items"}
    theirs = live.orders["L100"]
    theirs["lines"][0]["quantity"] = 2
    theirs["total"] = theirs["payments"][0]["amount"] = "410.00"
    live.sync()
    chat.decide(chat.propose("remove_order_items", order_number="L100", skus=["white"]))
    deliver_all()
    live.sync()
    assert chat.propose("cancel_order", order_number="L100").status_code == 201

    live.refund("L100", 199)
    live.sync()
    assert "under way" in chat.propose("cancel_order", order_number="L100").text
    deliver_all()
    cancel(chat)
    assert ShopWrite.objects.last().amount == 211


@pytest.mark.parametrize("trouble", ["is still pending", "cannot be read"])
def test_a_refund_that_we_sent_is_closed_only_once_the_shop_says_it_is_paid(live, chat, monkeypatch, trouble):
    def unclear(*arguments):
        raise ShopUnavailable(trouble)

    cancel(chat)
    ShopWrite.objects.filter(change="refund").update(status="by_hand", first_tried_at=timezone.now())
    live.refund("L100", 211)
    live.sync()
    with monkeypatch.context() as shop:
        shop.setattr(live, "has_landed" if trouble == "is still pending" else "read_order", unclear)
        deliver_all()
    assert refund().status == "by_hand"

    if trouble == "is still pending":
        live.sync()
    deliver_all()
    assert (refund().status, live.sent) == ("done", ["cancel_order"])
