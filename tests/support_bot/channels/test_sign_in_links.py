import re
import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from orders.models import Customer
from support_bot.identity.visitors import MAX_TRIES
from support_bot.models import AddressProof, Conversation, VerifiedSession
from support_bot.personal_data.conversations import erase
from tests.helpers import Staff, deliver_all
from tests.support_bot.channels.pager import link_in

QUESTION, LIN = "Where is order A2024?", "lin@example.com"


@pytest.fixture
def link(pager):
    return link_in(pager.ask(QUESTION, "user-7"))


@pytest.fixture
def code(link, client, mailoutbox):
    client.post(link, {"email": LIN})
    deliver_all()
    return re.search(r"\d{8}", mailoutbox[-1].body)[0]


@pytest.fixture
def guest(shop):
    return Customer.objects.create(pk=LIN, name="Lin", email=LIN)


def test_a_code_signs_in_the_conversation_and_not_the_browser(link, code, client, pager):
    assert "pager user to whom we sent this link" in client.get(link).text

    page = client.post(link, {"code": code}, follow=True)

    assert "You can close this page" in page.text and "Lin" not in page.text
    assert list(client.cookies) == ["csrftoken"] and not VerifiedSession.objects.exists()
    assert "A2024 has shipped" in pager.next_answer().text
    assert "A2025 is paid" in pager.ask("Show order A2025", "user-7").text
    assert "/connect/" in pager.ask("Show order A2025", "user-8").text


@pytest.mark.parametrize(
    "end_it",
    [
        lambda: AddressProof.objects.update(expires_at=timezone.now()),
        lambda: erase(Conversation.objects.all()),
        lambda: Customer.objects.filter(pk="lin").update(user=User.objects.create(username="lin", is_staff=True)),
    ],
    ids=["lapsed", "erased", "now staff"],
)
def test_a_proof_ends(link, code, client, pager, end_it):
    client.post(link, {"code": code})
    pager.next_answer()

    end_it()

    assert "/connect/" in pager.ask(QUESTION, "user-7").text


def test_the_codes_mail_says_what_it_grants(code, mailoutbox):
    assert "lets a pager user see and change your orders for 90 days" in mailoutbox[-1].body


def test_staff_see_who_has_connected_and_a_supervisor_disconnects_them(link, code, client, pager, boss):
    client.post(link, {"code": code})
    pager.next_answer()
    confirm = link_in(pager.ask("Cancel order A2025", "user-7"))
    page, agent = "/admin/orders/customer/lin/change/", Staff("ann")
    assert "<form" in client.get(confirm).text
    [disconnect] = re.findall(r'action="(\S+/disconnect/)"', boss.client.get(page).text)
    assert "user-7" in agent.client.get(page).text
    assert "user-7" not in boss.client.get("/admin/orders/customer/omar/change/").text
    assert (agent.client.post(disconnect).status_code, boss.client.get(disconnect).status_code) == (403, 405)

    assert "Disconnected: user-7" in boss.client.post(disconnect, follow=True).text

    assert "<form" not in client.get(confirm).text
    assert "/connect/" in pager.ask(QUESTION, "user-7").text


def test_the_openid_field_says_what_it_grants(shop, boss):
    assert "with this openid can see and change" in boss.client.get("/admin/orders/customer/lin/change/").text


def test_the_shops_data_outweighs_a_proof(link, code, client, pager):
    client.post(link, {"code": code})
    pager.next_answer()
    Customer.objects.filter(pk="omar").update(email="user-7")

    assert pager.ask(QUESTION, "user-7").conversation.customer_id == "omar"


def test_wrong_codes_are_refused_and_limited(link, code, client):
    statuses = [client.post(link, {"code": "0"}).status_code for _ in range(MAX_TRIES)]

    assert set(statuses) == {400} and client.post(link, {"code": code}).status_code == 429
    assert Conversation.objects.get().visitor_id and not AddressProof.objects.exists()


def test_a_code_works_only_where_it_was_asked_for(code, client, pager):
    assert client.post(link_in(pager.ask(QUESTION, "user-8")), {"code": code}).status_code == 400


def test_the_page_does_not_tell_who_is_a_customer(link, client, mailoutbox):
    assert "a code is on its way" in client.post(link, {"email": "nobody@example.com"}).text
    assert "That is not an e-mail address." in client.post(link, {"email": "nobody"}).text
    deliver_all()
    assert not mailoutbox


def test_it_lasts_half_an_hour(link, client, monkeypatch):
    later = time.time() + timedelta(minutes=31).total_seconds()
    monkeypatch.setattr(time, "time", lambda: later)

    assert client.get(link).status_code == 410


def test_the_owner_of_two_accounts_chooses_after_the_code(guest, link, code, client):
    assert "Orders placed as a guest" in client.post(link, {"code": code}).text

    client.post(link, {"code": code, "account": "guest"})
    assert Conversation.objects.get().customer == guest


def test_a_shop_that_sends_no_mail_offers_a_person(pager, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

    text = pager.ask(QUESTION, "user-7").text
    assert "ask for a person" in text and "http" not in text


def test_an_address_that_can_be_forged_is_never_offered_a_code(pager):
    pager.can_be_forged = True

    text = pager.ask(QUESTION, "stranger@example.net").text
    assert "from the address that you ordered with" in text and "http" not in text


def test_an_address_with_two_accounts_chooses_by_a_link(guest, pager, client):
    pager.can_be_forged = True
    link = link_in(pager.ask(QUESTION))
    assert "Your account · 3 orders" in client.get(link, {"account": "registered"}).text
    assert Conversation.objects.get().visitor_id

    client.post(link, {"account": "registered"})
    client.post(link, {"account": "guest"})

    assert "A2024 has shipped" in pager.next_answer().text
    assert Conversation.objects.get().customer_id == "lin" and not AddressProof.objects.exists()
