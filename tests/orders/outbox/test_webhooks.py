import base64
from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from orders import outbox
from orders.models import Delivery
from tests.helpers import Staff, deliver_all, exported
from tests.recorder import Recorder
from tests.samples import AUSTIN

SECRET = "whsec_" + base64.b64encode(b"s" * 24).decode()


@pytest.fixture
def receiver(settings):
    with Recorder(200) as server:
        settings.SUPPORT_WEBHOOK_URL, settings.SUPPORT_WEBHOOK_SECRET = server.url, SECRET
        yield server


def test_changes_go_out_signed_in_order_and_with_one_id_across_retries(chat, receiver):
    chat.change("change_order_address", order_number="A2025", address=AUSTIN)
    chat.change("cancel_order", order_number="A2025")
    receiver.replies.appendleft(500)
    deliver_all()
    assert len(receiver.requests) == 1
    deliver_all()
    events = [Verifier(SECRET).verify(request.body, request.headers) for request in receiver.requests]
    assert [event["type"] for event in events] == ["change_order_address"] * 2 + ["cancel_order"]
    assert events[2]["data"]["order"] == exported("A2025")
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 2


def test_a_change_whose_webhook_cannot_be_stored_is_not_made(chat, receiver, monkeypatch):
    monkeypatch.setattr(Delivery, "save", lambda *args, **kwargs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        chat.change("cancel_order", order_number="A2025")
    assert exported("A2025")["status"] == "paid"


def test_one_that_is_given_up_can_be_sent_again_from_admin(chat, receiver):
    chat.change("cancel_order", order_number="A2025")
    receiver.replies.appendleft(410)
    deliver_all()
    assert Delivery.objects.get().status == "failed"
    client = Staff("sue", "Supervisor").client
    assert "could not be sent: 1" in client.get("/admin/").text
    form = {"action": "send_again", "_selected_action": Delivery.objects.get().pk}
    client.post("/admin/orders/delivery/", form, follow=True)
    deliver_all()
    assert Delivery.objects.get().status == "delivered"


def test_only_what_has_been_sent_for_a_week_is_pruned(chat, receiver):
    chat.change("change_order_address", order_number="A2025", address=AUSTIN)
    deliver_all()
    chat.change("cancel_order", order_number="A2025")
    outbox.prune()
    assert Delivery.objects.count() == 2

    Delivery.objects.update(due_at=timezone.now() - timedelta(days=8))
    outbox.prune()
    assert Delivery.objects.get().event == "cancel_order"
