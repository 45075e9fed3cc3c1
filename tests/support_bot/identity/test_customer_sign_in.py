"""No member of staff becomes a customer through admin."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from orders.models import Customer, Order
from orders.shops.base import Batch
from orders.shops.batches import store
from orders.store.from_shop.buyers import merge_matched_customers
from orders.store.importer import import_shop
from support_bot.channels.email.inbound import take_in
from support_bot.models import EmailChange
from tests.dump import dump_tables
from tests.helpers import deliver_all
from tests.orders.admin.forms import edit, opened, url_of
from tests.shops.memory import live, shop_order  # noqa: F401

OLD, NEW = "lin@example.com", "second.mailbox@example.org"
EMPTY_TABLES = {
    f"{table}-{count}_FORMS": 0 for table in ("payment_methods", "history") for count in ("TOTAL", "INITIAL")
}


def lin():
    return Customer.objects.get(pk="lin")


def link_sent_to(address, mailoutbox):
    deliver_all()
    assert mailoutbox[-1].to == [address]
    return re.search(r"/confirm/address/\S+", mailoutbox[-1].body)[0]


def signed_in_at(address, mailoutbox):
    """A browser that has asked for a code, and typed it if one came."""
    browser, before = Client(), len(mailoutbox)
    browser.post("/sign-in/email", {"email": address})
    deliver_all()
    for letter in mailoutbox[before:]:
        if letter.to == [address]:
            browser.post("/sign-in/code", {"code": letter.body.split()[0]})
    return browser


def is_in(browser):
    return browser.get("/api/v1/conversations").status_code == 200


def test_a_new_address_counts_only_once_both_have_agreed(boss, client, mailoutbox):
    earlier = signed_in_at(OLD, mailoutbox)
    edit(boss.client, lin(), {"email": NEW, "phone": "555 0100"})
    first = link_sent_to(OLD, mailoutbox)
    assert (lin().email, lin().phone) == (OLD, "555 0100") and not is_in(signed_in_at(NEW, mailoutbox))
    assert f"waiting for an answer from {OLD}" in boss.client.get(url_of(lin())).text
    assert EmailChange.objects.get().pk.hex not in dump_tables()["orders_delivery"].replace("-", "")

    assert NEW in client.get(first).text and not EmailChange.objects.get().old_has_agreed
    client.post(first, {"decision": "confirm"})
    second = link_sent_to(NEW, mailoutbox)
    assert client.post(first, {"decision": "confirm"}).status_code == 404
    assert lin().email == OLD and is_in(earlier)

    client.post(second, {"decision": "confirm"})
    deliver_all()
    assert mailoutbox[-1].to == [OLD] and "has been changed" in mailoutbox[-1].subject
    assert lin().email == NEW and not is_in(earlier) and is_in(signed_in_at(NEW, mailoutbox))
    assert f"{OLD} → {NEW}" in boss.client.get(url_of(lin())).text


@pytest.mark.parametrize("ended_by", ["declining", "another request", "a reply", "an import"])
def test_a_link_ends(boss, client, mailoutbox, ended_by):
    edit(boss.client, lin(), {"email": NEW})
    link = link_sent_to(OLD, mailoutbox)
    if ended_by == "declining":
        client.post(link, {"decision": "decline"})
    elif ended_by == "another request":
        edit(boss.client, lin(), {"email": "third@example.org"})
    elif ended_by == "a reply":
        take_in(f"From: {OLD}\r\nSubject: Re\r\n\r\nWhat is this?\r\n> {link}".encode())
    else:
        import_shop({"customers": [{"id": "lin", "email": "moved@example.org"}]})
    assert client.post(link, {"decision": "confirm"}).status_code == 404


@pytest.mark.parametrize("address", ["sue@shop.example", "S.ue+lin@Shop.example"])
def test_nobody_gives_a_customer_an_address_of_staff(boss, admin_client, address):
    for client in (boss.client, admin_client):
        assert "belongs to staff" in edit(client, lin(), {"email": address}).text


@pytest.mark.parametrize(("old", "new"), [("", NEW), (OLD, "")])
def test_a_supervisor_neither_empties_an_address_nor_fills_an_empty_one(boss, old, new):
    Customer.objects.filter(pk="lin").update(email=old)
    assert "agreement by e-mail" in edit(boss.client, lin(), {"email": new}).text
    assert lin().email == old


def test_a_superusers_change_counts_at_once_and_the_old_address_is_told(shop, admin_client, mailoutbox):
    edit(admin_client, lin(), {"email": NEW})
    deliver_all()
    assert lin().email == NEW and [letter.to for letter in mailoutbox] == [[OLD]]


def test_a_supervisor_sets_neither_the_account_nor_the_openid(boss):
    theirs = {"user": User.objects.create_user("sue-at-home").pk, "wechat_openid": "open-sue"}
    edit(boss.client, lin(), theirs)
    boss.client.post("/admin/orders/customer/add/", EMPTY_TABLES | theirs | {"id": "88"})
    assert set(Customer.objects.filter(pk__in=["lin", "88"]).values_list("pk", "user", "wechat_openid")) == {
        ("lin", None, ""),
        ("88", None, ""),
    }


def test_a_record_with_an_address_of_the_supervisors_choosing_gets_an_id_that_no_shop_uses(boss):
    add = "/admin/orders/customer/add/"
    assert "Leave one of the two empty" in boss.client.post(add, EMPTY_TABLES | {"id": "88", "email": NEW}).text
    boss.client.post(add, EMPTY_TABLES | {"email": NEW})
    assert Customer.objects.get(email=NEW).pk.startswith("desk-")


def test_a_typed_order_does_not_merge_a_record_into_the_shops_buyer(shop):
    own = Customer.objects.create(pk="desk-1", email=NEW)
    Order.objects.create(
        number="#7", customer=own, status="paid", currency="USD", total=20, placed_at="2026-03-02T10:00Z"
    )
    store(Batch(orders=[shop_order("7", {"id": "2"})]), read_at=timezone.now())
    merge_matched_customers()
    assert Order.objects.get(number="#7").customer.email == ""


def test_a_supervisor_cannot_rename_a_record_into_another_buyers(boss, live):
    edit(boss.client, lin(), {"name": "Sue"})
    assert lin().name == "Lin"


def test_a_page_opened_before_the_first_sign_in_keeps_the_link(boss, admin_client, mailoutbox):
    for client in (boss.client, admin_client):
        Customer.objects.filter(pk="lin").update(user=None, phone="")
        page = opened(client, lin())
        browser = signed_in_at(OLD, mailoutbox)
        assert client.post(url_of(lin()), page | {"phone": "555 0100"}).status_code == 302
        assert lin().phone == "555 0100" and is_in(browser)


def test_a_superuser_can_still_unlink_an_account(shop, admin_client, mailoutbox):
    signed_in_at(OLD, mailoutbox)
    edit(admin_client, lin(), {"user": ""})
    assert not lin().user
