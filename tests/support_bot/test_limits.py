import uuid
from collections import Counter

import pytest

from support_bot.models import RateWindow
from tests.helpers import Chat, in_parallel


def test_the_message_rate_holds_under_concurrent_requests_and_spares_retries(shop, settings):
    chats, client_id = [Chat(), Chat()], uuid.uuid4()
    settings.SUPPORT_MESSAGES_PER_MINUTE = 4
    chats[0].send("Hello", client_id)
    responses = in_parallel(*[lambda chat=chat: chat.send("Hello") for chat in chats * 5])
    assert Counter(response.status_code for response in responses) == {202: 3, 429: 7}
    assert all("Retry-After" in response for response in responses if response.status_code == 429)
    assert chats[0].send("Hello", client_id).status_code == Chat("omar").send("Hello").status_code == 202
    RateWindow.objects.update(ends=0)
    assert chats[0].send("Hello").status_code == 202


def test_new_conversations_and_proposals_have_the_same_limit(chat, settings):
    settings.SUPPORT_MESSAGES_PER_MINUTE = 1
    assert chat.client.post("/api/v1/conversations").status_code == 429
    assert [chat.propose("cancel_order", order_number="A2025").status_code for _ in range(2)] == [201, 429]


@pytest.mark.parametrize("url", ["/sign-in", "/admin/login/"])
def test_sign_in_attempts_are_limited(shop, admin_user, client, url):
    assert {client.post(url, {"username": "admin", "password": "wrong"}).status_code for _ in range(10)} == {200}
    assert client.post(url, {"username": "admin", "password": "password"}).status_code == 429


@pytest.mark.parametrize(
    ("setting", "others"), [("SUPPORT_TOKENS_PER_DAY", "Noted."), ("SUPPORT_SPEND_PER_DAY", "limit")]
)
def test_past_a_budget_basic_mode_takes_over_and_says_why(shop, model, settings, setting, others):
    setattr(settings, setting, 100 if "TOKENS" in setting else 0.0001)
    assert Chat().say("Hello") == "Noted."
    assert "until tomorrow" in Chat().say("Hello")
    assert others in Chat("omar").say("Hello")
