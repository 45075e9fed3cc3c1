"""What a customer and staff see once a return has been decided."""

import pytest
from django.db import transaction

from orders.models import Return
from support_bot.desk.returns import report_decided_in_the_shop, review_return


def decide_here(boss):
    review_return(Return.objects.get(), accept=False, user=boss.user, reason="It is used.")


@transaction.atomic
def decide_in_the_shop(boss):
    Return.objects.update(status="rejected")
    report_decided_in_the_shop(Return.objects.get())


def has_unread(chat):
    return chat.client.get("/api/v1/conversations").json()["results"][0]["has_unread"]


@pytest.fixture
def asked(chat):
    chat.change("request_return", order_number="A2023", skus=["white"])
    return chat


@pytest.mark.parametrize("decide", [decide_here, decide_in_the_shop])
def test_a_decision_is_unread_until_it_is_seen(asked, boss, decide):
    assert not has_unread(asked)
    decide(boss)

    (answer,) = [turn for turn in asked.turns if turn.get("is_answer")]
    assert answer["card"]["status"]["code"] == "refused"
    assert has_unread(asked)
    asked.post("seen", {"seq": answer["seq"]})
    assert not has_unread(asked)


def test_a_returns_cards_name_it_and_the_desk_shows_its_present_status(asked, boss):
    assert "Awaiting review" in boss.screen(asked).json()["entries"]
    decide_here(boss)

    assert [card["return_id"] for card in asked.cards if card["kind"] == "receipt"] == [Return.objects.get().pk] * 2
    assert "Awaiting review" not in boss.screen(asked).json()["entries"]
