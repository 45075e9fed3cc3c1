"""What a sync must not mix up or lose."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Customer, Order, Return, UnreadableRecord
from support_bot.identity.authentication import remembered_customer_id
from support_bot.models import Conversation
from tests.helpers import deliver_all, exported, token
from tests.orders.shops.test_shopify_reading import shopify  # noqa: F401
from tests.orders.shops.woocommerce.helpers import sync
from tests.orders.shops.woocommerce.test_writing import confirm
from tests.shops.woocommerce import ago


@pytest.fixture
def store(request):
    return request.getfixturevalue("shopify")


@pytest.fixture
def sign_in(client):
    def as_customer(customer, **claims):
        remembered_customer_id.cache_clear()
        return client.get("/api/v1/me", headers={"Authorization": f"Bearer {token(customer, **claims)}"}).status_code

    return as_customer


def from_a_file(customer_id, number, days_old=700, **details):
    customer = Customer.objects.get_or_create(pk=customer_id, **details)[0]
    placed_at = None if days_old is None else timezone.now() - timedelta(days_old)
    Order.objects.create(number=number, customer=customer, status="paid", currency="USD", total=7, placed_at=placed_at)
    return Conversation.objects.create(customer=customer)


def listed():
    return sorted(UnreadableRecord.objects.values_list("kind", flat=True))


@pytest.mark.parametrize("days_old", [700, None])
def test_a_reused_number_takes_nothing_from_a_customer_without_an_address(woo, days_old):
    from_a_file("bob", "1", days_old, name="Bob Other")
    woo.place(1)
    sync()
    assert (exported("1")["customer"], Conversation.objects.get().customer_id, listed()) == ("bob", "bob", ["order"])


def test_a_reused_number_takes_nothing_when_the_buyer_is_withheld(store):
    from_a_file("bob", "1001", email="bob@example.com")
    store.add_order(store.ada, {store.white: 1})
    store.withholds = True
    sync()
    assert (exported("1001")["customer"], listed()) == ("bob", ["order"])


def test_chats_do_not_follow_an_order_to_another_name(woo):
    woo.place(1, date_created_gmt=ago(days=1))
    from_a_file("bob", "1", 1, name="Bob Other")
    sync()
    assert (exported("1")["customer"], Conversation.objects.get().customer_id) == ("8", "bob")


@pytest.mark.parametrize("details", [{"name": "Bob", "email": "b@x.org"}, {"name": "Bob"}, {"email": "b@x.org"}, {}])
def test_a_clashing_id_cannot_sign_in_until_staff_settle_it(woo, sign_in, details):
    from_a_file("8", "OLD-1", **details)
    woo.place(1)
    sync()
    assert (sign_in("8"), listed(), Order.objects.count()) == (401, ["customer", "order"], 1)
    Customer.objects.update(email=woo.customers[8]["email"])
    sync()
    assert (sign_in("8"), listed(), Order.objects.count()) == (200, [], 2)


@pytest.mark.parametrize("is_same", [True, False])
def test_a_token_with_another_name_waits_for_the_shops_word(woo, sign_in, is_same):
    from_a_file("8", "OLD-1", name="Bob Other", email=woo.customers[8]["email"] if is_same else "")
    assert sign_in("8", name="ada88") == 401
    sync()
    assert sign_in("8", name="ada88") == (200 if is_same else 401)


def test_signing_in_before_the_first_order_is_no_clash(woo, sign_in):
    assert sign_in("8", name="ada88") == 200 and Customer.objects.get().name == "ada88"
    woo.place(1)
    sync()
    assert (sign_in("8", name="Ada"), listed()) == (200, [])


def test_a_withheld_guest_keeps_their_orders(store):
    from_a_file("g@example.com", "#1001", 0, email="g@example.com")
    store.add_order(None, {store.white: 1}, email="g@example.com")
    store.add_order(None, {store.white: 1}, email="h@example.com")
    for store.withholds, second in ((True, "guest:#1002"), (False, "h@example.com"), (True, "h@example.com")):
        sync("--full")
        assert [exported(number)["customer"] for number in ("#1001", "#1002")] == ["g@example.com", second]
    assert not listed() and not Customer.objects.filter(pk="guest:#1001").exists()


@pytest.fixture
def asked(woo):
    woo.place(1, status="completed", date_completed_gmt=ago(days=6))
    sync()
    confirm("request_return", skus=["KETTLE"])
    return Return.objects.get()


def test_a_return_outlasts_the_bin(woo, asked):
    for status, kinds in (("trash", ["order"]), ("completed", [])):
        woo.touch(1, status=status)
        sync()
        assert (Return.objects.get(), listed()) == (asked, kinds)


def test_a_return_that_is_decided_in_the_shop_is_told_once(woo, asked):
    woo.refund(1, {"amount": "64.35", "line_items": [{"id": woo.orders[1]["line_items"][0]["id"], "quantity": 1}]})
    sync()
    sync("--full")
    deliver_all()
    turns = Conversation.objects.get(pk=asked.conversation_id).turns
    assert turns.filter(text="Your return for order 1 is accepted.").count() == 1
