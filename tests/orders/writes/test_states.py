import pytest

from orders.models import ShopWrite
from orders.writes.states import MOVES, Status, move


def test_every_status_has_its_moves_and_only_open_ones_have_any():
    assert set(MOVES) == set(Status)
    assert {status for status, moves in MOVES.items() if moves} == set(ShopWrite.OPEN)


def test_a_write_that_has_ended_is_never_sent_again(chat):
    chat.change("cancel_order", order_number="A2025")
    with pytest.raises(ValueError, match="from done to applying"):
        move(ShopWrite.objects.get(), Status.APPLYING)
    assert ShopWrite.objects.get().status == "done"
