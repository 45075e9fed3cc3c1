from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from orders.models import Customer
from support_bot.models import SignInCode
from tests.helpers import deliver_all


@pytest.fixture
def ask(shop, mailoutbox):
    def ask_for_code(email, client=None):
        page = (client or Client()).post("/sign-in/email", {"email": email}, follow=True)
        deliver_all()
        return page, mailoutbox and mailoutbox[-1].body.split()[0]

    return ask_for_code


def test_a_code_signs_its_customer_in_once_and_only_in_the_browser_that_asked(ask, client):
    other = Client()
    ask("omar@example.com", other)
    _page, code = ask("LIN@example.com", client)
    assert "wrong" in other.post("/sign-in/code", {"code": code}).text
    assert client.post("/sign-in/code", {"code": f" {code} "}, follow=True).context["customer"].pk == "lin"
    assert "wrong" in client.post("/sign-in/code", {"code": code}).text


def test_only_the_newest_code_works(ask, client):
    codes = [ask("lin@example.com", client)[1] for _ in range(2)]
    assert [client.post("/sign-in/code", {"code": code}).status_code for code in codes] == [200, 302]


def test_the_form_does_not_reveal_which_addresses_exist(ask, mailoutbox):
    pages = [ask(email)[0] for email in ("lin@example.com", "nobody@example.com")]
    assert (
        len({(page.status_code, page.templates[0].name, page.context.get("error")) for page in pages})
        == len(mailoutbox)
        == 1
    )


def test_a_code_expires_and_cannot_be_guessed_at(ask, client):
    _page, code = ask("lin@example.com", client)
    SignInCode.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    assert [client.post("/sign-in/code", {"code": code}).status_code for _ in range(11)] == [200] * 10 + [429]


def test_staff_cannot_sign_in_by_code(ask, admin_user):
    Customer.objects.filter(pk="lin").update(user=admin_user)
    assert not ask("lin@example.com")[1]


def test_a_code_that_the_mail_server_did_not_take_is_sent_again(ask, client, mailoutbox, monkeypatch):
    with monkeypatch.context() as outage:
        outage.setattr("django.core.mail.EmailMessage.send", lambda *args: 1 / 0)
        ask("lin@example.com", client)
    deliver_all()

    (mail,) = mailoutbox
    assert client.post("/sign-in/code", {"code": mail.body.split()[0]}).status_code == 302
