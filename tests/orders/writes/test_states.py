import pytest
from django.db import transaction
from django.utils import timezone

from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.models import Return, ShopWrite
from orders.shops.base import ShopUnavailable
from orders.writes import sending, writing
from orders.writes.states import MOVES, Status, move
from tests.helpers import deliver_all
from tests.support_bot.desk.views.test_shop_writes import live  # noqa: F401

SUE = Actor.staff("sue", None, None)


def test_every_status_has_its_moves_and_only_open_ones_have_any():
    assert set(MOVES) == set(Status)
    assert {status for status, moves in MOVES.items() if moves} == set(ShopWrite.OPEN)


def test_a_write_that_has_ended_is_never_sent_again(chat):
    chat.change("cancel_order", order_number="A2025")
    with pytest.raises(ValueError, match="from done to applying"):
        move(ShopWrite.objects.get(), Status.APPLYING)
    assert ShopWrite.objects.get().status == "done"


def test_trying_again_begins_a_new_round_of_tries(live, chat):
    chat.decide(chat.propose("cancel_order", order_number="L100"))
    ShopWrite.objects.update(give_up_at=timezone.now())
    live.faults["read"] = [ShopUnavailable("timed out")] * 2
    deliver_all()
    assert ShopWrite.objects.get().status == "by_hand"

    writing.try_again(ShopWrite.objects.get(), SUE)
    deliver_all()
    assert ShopWrite.objects.get().status == "applying"


def test_a_request_is_whole_again_once_accepting_a_part_of_it_is_declined(live, chat):
    theirs = live.orders["L200"]
    theirs["lines"][0]["quantity"] = 2
    theirs["total"] = theirs["payments"][0]["amount"] = "410.00"
    live.sync()
    chat.decide(chat.propose("request_return", order_number="L200", skus=["white", "white"]))
    deliver_all()
    review = Review(accept=True, declined=[1], reason="One is used.")
    with transaction.atomic():
        write = writing.begin_review(Return.objects.get(), review, SUE)
    assert Return.objects.get().declined == [1]

    sending.hand_over(write, "No answer.")
    writing.decline(write, SUE, "Both may come back.")
    assert Return.objects.get().declined is None
