import re
import time
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from orders.models import Customer, Order
from support_bot.channels.links import PROPOSAL_LINK, SIGN_IN_LINK
from support_bot.models import Conversation, Proposal
from tests.helpers import exported
from tests.support_bot.channels.pager import link_in


@pytest.fixture
def link(pager):
    return link_in(pager.ask("Cancel order A2025"))


def press(link, decision):
    browser = Client(enforce_csrf_checks=True)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(link).text)[1]
    return browser.post(link, {"csrfmiddlewaretoken": token, "decision": decision}, follow=True)


def test_opening_it_shows_the_terms_and_changes_nothing(link, client):
    client.head(link)
    page = client.get(link, {"decision": "confirm"})

    assert "A2025" in page.text and "CN¥211.00" in page.text and "A2024" not in page.text
    assert re.findall(r'name="decision" value="(\w+)"', page.text) == ["confirm", "decline"]
    assert "no-store" in page["Cache-Control"] and "noindex" in page["X-Robots-Tag"]
    assert page["Referrer-Policy"] == "strict-origin"
    assert exported("A2025")["status"] == "paid" and Proposal.objects.get().status == "pending"


def test_confirming_makes_the_change_once_and_signs_nobody_in(link, pager, client):
    page = press(link, "confirm")
    client.post(link, {"decision": "decline"})

    assert "<h1>Confirmed" in page.text and "<form" not in page.text
    assert list(page.client.cookies) == ["csrftoken"]
    assert exported("A2025")["status"] == "cancelled" and Proposal.objects.get().status == "done"
    assert "Order A2025 is cancelled." in pager.next_answer().text


def test_declining_changes_nothing(link):
    assert "You declined" in press(link, "decline").text
    assert exported("A2025")["status"] == "paid"


def test_a_post_needs_the_pages_own_form(link, client):
    assert Client(enforce_csrf_checks=True).post(link, {"decision": "confirm"}).status_code == 403
    assert client.post(link, {"decision": "maybe"}).status_code == 400
    assert Proposal.objects.get().status == "pending"


def test_an_order_that_has_shipped_since_is_refused(link):
    Order.objects.filter(number="A2025").update(status="shipped")

    assert "<h1>No longer possible" in press(link, "confirm").text


def test_it_stops_working_when_the_address_leaves_the_account(link, client):
    Customer.objects.filter(pk="lin").update(email="new@example.com")

    assert "This link does not work" in client.get(link).text
    assert client.post(link, {"decision": "confirm"}).status_code == 404
    assert exported("A2025")["status"] == "paid"


def test_a_replaced_proposal_has_no_forms(link, chat, client):
    chat.propose("cancel_order", order_number="A2025")

    page = client.get(link).text
    assert "<h1>Replaced" in page and "<form" not in page


def test_a_lapsed_proposal_shows_as_expired_before_the_sweeper_comes(link, client):
    Proposal.objects.update(expires_at=timezone.now())

    page = client.get(link).text
    assert "<h1>Expired" in page and "<form" not in page and Proposal.objects.get().status == "pending"


def test_the_page_reloads_while_the_shop_is_making_the_change(link, client):
    assert "Refresh" not in client.get(link)
    Proposal.objects.update(status="applying")

    page = client.get(link)
    assert page["Refresh"] and "It is not done yet." in page.text


def test_it_is_in_the_conversations_language(link, client):
    Conversation.objects.update(language="zh-hans")

    assert "确认</button>" in client.get(link, headers={"Accept-Language": "en"}).text


@pytest.mark.parametrize(("hours", "status"), [(23, 200), (25, 410)])
def test_it_is_good_for_a_day(link, client, monkeypatch, hours, status):
    later = time.time() + timedelta(hours=hours).total_seconds()
    monkeypatch.setattr(time, "time", lambda: later)

    page = client.get(link)
    assert (page.status_code, "A2025" in page.text) == (status, status == 200)


def test_a_link_that_is_cut_or_of_another_kind_or_erased_opens_nothing(link, client):
    pk = Proposal.objects.get().pk
    for token in (PROPOSAL_LINK.signer.sign(pk.hex)[:-3], SIGN_IN_LINK.signer.sign(pk.hex), pk.hex, "链接"):
        assert client.post(f"/confirm/{token}/", {"decision": "confirm"}).status_code == 404
    assert exported("A2025")["status"] == "paid"

    Conversation.objects.all().delete()
    assert "This link does not work" in client.get(link).text
