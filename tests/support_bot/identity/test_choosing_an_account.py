"""Lin is registered, and her address is also a guest's."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from orders.models import Customer, Order
from support_bot.models import SignInCode, VerifiedSession
from tests.helpers import deliver_all
from tests.support_bot.api.test_visitors import visit

EMAIL = "lin@example.com"


@pytest.fixture(autouse=True)
def guest(shop):
    Order.objects.filter(number="A2024").update(customer=Customer.objects.create(pk=EMAIL, email=EMAIL))


@pytest.fixture
def asking(mailoutbox):
    def ask(email=EMAIL):
        chat = visit()
        assert chat.post("verifications", {"email": email}).json() == {}
        deliver_all()
        return chat, mailoutbox and mailoutbox.pop().body.split()[0]

    return ask


def enter(chat, code, **choice):
    return chat.post("verifications/confirm", {"code": code, **choice})


def signed_in():
    return list(VerifiedSession.objects.values_list("customer", flat=True))


@pytest.mark.parametrize(("kind", "customer"), [("registered", "lin"), ("guest", EMAIL)])
def test_a_right_code_brings_the_choice_and_the_choice_spends_it(asking, kind, customer):
    chat, code = asking("LIN@example.com")
    registered, guest = enter(chat, code).json()["accounts"]
    assert registered["label"].startswith(f"Your account · {Order.objects.filter(customer='lin').count()} order")
    assert guest == {"kind": "guest", "label": "Orders placed as a guest · 1 order"}
    assert not signed_in()

    assert enter(chat, code, account=kind).json()["token"]

    assert signed_in() == [customer]
    assert not SignInCode.objects.exists()


def test_a_wrong_code_shows_nothing_of_the_accounts(asking):
    (shared, _code), (unknown, _none) = asking(), asking("nobody@example.com")
    for choice in ({}, {"account": "guest"}):
        assert enter(shared, "1", **choice).json() == enter(unknown, "1", **choice).json()
    assert not signed_in()


def test_a_choice_needs_its_own_live_code(asking):
    (chat, code), (other, _code) = asking(), asking()
    enter(chat, code)
    assert enter(other, code, account="guest").status_code == 400
    assert enter(chat, code, account="omar").status_code == 400
    SignInCode.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    assert enter(chat, code, account="guest").status_code == 400
    assert not signed_in()


@pytest.mark.parametrize("flags", [{"is_staff": True}, {"is_active": False}])
def test_an_account_of_staff_or_a_blocked_one_cannot_be_chosen(asking, flags):
    chat, code = asking()
    Customer.objects.filter(pk="lin").update(user=User.objects.create(username="someone", **flags))
    assert enter(chat, code, account="registered").status_code == 400
    enter(chat, code)
    assert signed_in() == [EMAIL]


def test_two_registered_customers_with_one_address_are_sent_no_code(asking):
    Customer.objects.create(pk="77", email="omar@example.com")
    assert not asking("omar@example.com")[1]


def test_the_sign_in_page_offers_the_choice_once(client, mailoutbox):
    client.post("/sign-in/email", {"email": EMAIL})
    deliver_all()
    code = mailoutbox[0].body.split()[0]
    assert "guest" not in client.post("/sign-in/code", {"code": "1", "account": "guest"}).text
    assert "Orders placed as a guest · 1 order" in client.post("/sign-in/code", {"code": code}).text
    assert client.get("/api/v1/me").status_code == 401

    page = client.post("/sign-in/code", {"code": code, "account": "guest"}, follow=True)

    assert page.context["customer"].pk == EMAIL
    assert "wrong" in client.post("/sign-in/code", {"code": code, "account": "registered"}).text
