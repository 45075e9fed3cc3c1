"""What a customer is told of a change, a refund or a return, and that it is told once."""

import pytest
from django.utils import timezone

from orders import outbox
from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.changes.before_shipping import CancelOrder
from orders.models import Delivery, Order, Return, ShopWrite
from orders.shops.base import Batch, ShopOrder
from orders.shops.reading import store_reading
from orders.writes import sending, writing
from support_bot.chat import reporting
from support_bot.desk.returns import review_return
from support_bot.models import Conversation
from support_bot.personal_data.conversations import erase
from tests.helpers import Chat, deliver_all, exported
from tests.samples import AUSTIN
from tests.support_bot.desk.views.test_shop_writes import live  # noqa: F401

REFUNDED = "CN¥211.00 for order L100 is refunded to Alipay."


def decide_here(boss):
    review_return(Return.objects.get(), Review(accept=False, reason="It is used."), user=boss.user)


def decide_in_the_shop(boss):
    record = exported("A2023")
    record["returns"][0]["status"] = "rejected"
    Order.objects.filter(number="A2023").update(shop_id="7")
    store_reading(Batch(orders=[ShopOrder("7", record, {"id": "lin"})]), read_at=timezone.now())
    deliver_reports_twice()


def deliver_reports_twice():
    """As when a worker dies before it can record the delivery."""
    reports = Delivery.objects.filter(kind__in=[Delivery.WRITE_REPORT, Delivery.RETURN_REPORT])
    for _ in range(2):
        outbox.send_again(reports)
        for delivery in reports.order_by("-pk"):
            outbox.deliver(delivery.pk)
    assert {delivery.status for delivery in reports} == {"delivered"}


def cancel_and_refund_unreported(chat, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 500
    chat.decide(chat.propose("cancel_order", order_number="L100"))
    for change in ("cancel_order", "refund"):
        sending.send_write(Delivery.objects.get(kind=Delivery.SHOP_WRITE, event=change))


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


def test_a_local_shop_answers_at_once_and_leaves_nothing_to_do_or_to_read(chat):
    chat.change("cancel_order", order_number="A2025")

    assert chat.said("system") == ["Order A2025 is cancelled. The amounts shown are recorded for the shop to settle."]
    write = ShopWrite.objects.get()
    assert (write.status, write.ending, write.is_local) == ("done", "made_here", True)
    assert not Delivery.objects.exists()
    assert not has_unread(chat)


def test_a_change_may_word_its_outcome_from_its_own_arguments(chat, monkeypatch):
    monkeypatch.setattr(CancelOrder, "outcome", lambda self, terms: f"Cancelled: {self.reason}")
    chat.change("cancel_order", order_number="A2025", reason="Too late.")
    assert chat.said("system")[-1].startswith("Cancelled: Too late.")


def test_late_reports_in_any_order_tell_the_present_state_once(live, chat, settings):
    cancel_and_refund_unreported(chat, settings)
    assert chat.said("system") == []

    deliver_reports_twice()
    assert chat.said("system") == [f"Order L100 is cancelled.\n{REFUNDED}"]
    assert has_unread(chat)


def test_a_refund_is_told_in_another_conversation_once_its_own_is_erased(live, chat, settings):
    cancel_and_refund_unreported(chat, settings)
    erase(Conversation.objects.all())
    later = Chat()
    deliver_reports_twice()
    assert later.said("system") == [REFUNDED]


def test_a_report_that_fails_undoes_no_write_and_is_told_later(live, chat, settings, monkeypatch):
    cancel_and_refund_unreported(chat, settings)
    with monkeypatch.context() as broken:
        broken.setattr(reporting, "order_card", lambda order: 1 / 0)
        deliver_all()
    assert (chat.said("system"), {write.status for write in ShopWrite.objects.all()}) == ([], {"done"})

    deliver_all()
    assert chat.said("system") == [f"Order L100 is cancelled.\n{REFUNDED}"]


def test_terms_that_lapse_after_staff_tried_again_are_not_called_declined(live, chat):
    live.changes |= {"change_order_address"}
    chat.decide(chat.propose("change_order_address", order_number="L100", address=AUSTIN))
    sending.hand_over(ShopWrite.objects.get(), "No answer.")
    deliver_all()
    live.orders["L100"]["status"] = "shipped"
    writing.try_again(ShopWrite.objects.get(), Actor.staff("sue"))
    sending.send_write(Delivery.objects.filter(kind=Delivery.SHOP_WRITE).latest("pk"))
    deliver_all()
    assert chat.said("system")[-1].startswith("Nothing was changed. Order L100 has already shipped.")


def test_an_order_that_has_gone_to_another_buyer_is_not_shown_with_the_refusal(live, chat):
    chat.decide(chat.propose("cancel_order", order_number="L100"))
    live.orders["L100"]["customer"] = "omar"
    deliver_all()
    assert Order.objects.get(number="L100").customer_id == "omar"
    assert chat.said("system")[-1].startswith("Nothing was changed.")
    assert {card["kind"] for card in chat.cards} == {"proposal"}


def test_staff_get_one_mail_about_a_task_that_comes_back_before_it_is_sent(live, chat, boss, mailoutbox):
    chat.decide(chat.propose("cancel_order", order_number="L100"))
    for _ in range(2):
        writing.try_again(ShopWrite.objects.get(), Actor.staff("sue"))
        sending.hand_over(ShopWrite.objects.get(), "No answer.")
        deliver_reports_twice()
    deliver_all()
    assert [mail.to for mail in mailoutbox].count(["sue@shop.example"]) == 1
