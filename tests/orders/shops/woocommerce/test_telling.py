"""What the shop says about products, parcels and notes, as customers and staff come to see it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Customer, HistoryEntry, Order, ShippingRate
from support_bot.personal_data.erasure import erase_customer
from tests.helpers import Chat, exported
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import KETTLE, SMALL, SOCKS, ago, marks


def told(chat, model, tool, **arguments):
    model.will_call(tool, **arguments)
    chat.say("Tell me")
    return str(model.requests[-1]["messages"][-1])


def swap_form(chat):
    return chat.client.get("/api/v1/forms?tool=change_order_items&order_number=1").text


def tracked(link, **more):
    return marks(_wc_shipment_tracking_items=[{"tracking_number": "T1", "custom_tracking_link": link} | more])


@pytest.mark.parametrize("hiding", [{"catalog_visibility": "hidden"}, {"status": "private"}])
def test_a_hidden_product_is_offered_nowhere_until_it_is_shown_again(woo, model, hiding):
    woo.place(1)
    sync()
    ShippingRate.objects.create(id="all", zone="Anywhere", fee=5, currency="USD")
    woo.items[SOCKS] |= hiding
    sync("--full")
    chat, swap = Chat("8"), {"order_number": "1", "swaps": [{"sku": "SOCKS-M", "new_sku": "SOCKS-S"}]}
    for query in ("socks", "SOCKS-M", str(SOCKS)):
        assert "SOCKS-S" not in told(chat, model, "search_products", query=query)
    assert "no product" in told(chat, model, "quote_shipping", country="US", items=[{"sku": "SOCKS-M"}])
    assert chat.propose("change_order_items", **swap).status_code == 400
    assert "SOCKS-S" not in swap_form(chat)
    assert "Socks" in told(chat, model, "get_order", order_number="1")

    woo.items[SOCKS] |= {"catalog_visibility": "search", "status": "publish"}
    sync("--full")
    assert "SOCKS-S" in told(chat, model, "search_products", query="socks")
    assert "SOCKS-S" in swap_form(chat)


def test_a_backorder_is_not_in_stock(woo):
    for key in (KETTLE, SMALL):
        woo.items[key] |= {"stock_quantity": 0, "backorders_allowed": True}
    woo.place(1)
    sync()
    chat = Chat("8")
    assert "on backorder" in chat.say("Is the kettle in stock?")
    assert "on backorder" in swap_form(chat)
    woo.items[KETTLE]["stock_quantity"] = 3
    sync("--full")
    assert "in stock" in chat.say("Is the kettle in stock?")


def test_the_short_description_and_visible_attributes_come_first(woo, model):
    attributes = [{"name": "Metal", "options": ["Tin", "Zinc"], "visible": True}, {"name": "Cost", "options": ["9"]}]
    woo.items[KETTLE] |= {"description": "<p>Long.</p>", "short_description": "<p>Runs hot</p>\n"}
    woo.items[KETTLE] |= {"attributes": attributes, "stock_quantity": 0, "backorders_allowed": True}
    sync()
    chat = Chat("8")
    assert "is not in stock" in told(chat, model, "search_products", query="zinc")
    assert chat.cards[-1]["description"] == "Runs hot\nMetal: Tin, Zinc\nLong."
    assert chat.cards[-1]["status"]["label"] == "On backorder"


@pytest.mark.parametrize("link", ["javascript:alert(1)", "//t.example/1", "https://t.example/a b", "http://\0", ["x"]])
def test_an_unsafe_tracking_link_is_dropped_and_costs_nothing_else(woo, link):
    woo.place(1, meta_data=tracked(link))
    sync()
    assert exported("1")["shipments"] == [{"tracking_number": "T1", "events": []}]


def test_an_order_is_dated_by_its_last_parcel_or_else_by_its_completion(woo):
    completed = {"status": "completed", "date_completed_gmt": "2026-01-09T10:00:00"}
    woo.place(1, **completed)
    woo.place(2, meta_data=tracked("", date_shipped="1767225600"), **completed)
    woo.place(3, status="shipped")
    sync()
    dates = [exported(number).get("shipped_at") for number in "123"]
    assert dates == ["2026-01-09T10:00:00Z", "2026-01-01T00:00:00Z", None]
    woo.touch(1, status="processing")
    sync()
    assert "shipped_at" not in exported("1")


@pytest.fixture
def noted(woo):
    woo.place(1, customer_note="<b>Ring</b> twice", meta_data=tracked("https://t.example/?n=T1&copy=1"))
    woo.note(1, "Ada &amp; Co get a spare lid", customer_note=True)
    woo.note(1, "Suspected fraud", customer_note=False)
    sync()


def test_notes_and_the_tracking_link_reach_the_model_the_card_and_the_desk(noted, model, admin_client):
    chat = Chat("8")
    result = told(chat, model, "get_order", order_number="1")
    desk = admin_client.get(f"/admin/inbox/{chat.id}/customer/orders/").text
    for shown in (result, str(chat.cards[-1]), desk):
        assert "Ring twice" in shown and "get a spare lid" in shown and "fraud" not in shown
    assert 'href="https://t.example/?n=T1&amp;copy=1"' in desk
    assert "https://t.example/?n=T1&copy=1" in told(chat, model, "track_shipment", order_number="1")
    assert chat.cards[-1]["facts"][-1]["link"] == {"label": "Tracking page", "url": "https://t.example/?n=T1&copy=1"}


def test_notes_that_the_shop_clears_are_cleared_once(woo, noted):
    woo.notes[1].clear()
    woo.touch(1, customer_note="")
    sync()
    sync("--full")
    assert not exported("1").keys() & {"note", "shop_notes"}
    assert HistoryEntry.objects.count() == 1


def test_an_old_orders_notes_are_read_when_its_customer_asks(woo, model):
    woo.place(1, date_modified_gmt=ago(days=60))
    woo.note(1, "The lid is on its way", customer_note=True)
    sync()
    Order.objects.update(read_at=timezone.now() - timedelta(hours=1))
    assert "The lid" in told(Chat("8"), model, "get_order", order_number="1")


def test_erasure_takes_the_notes_and_the_link_and_no_sync_brings_them_back(noted):
    erase_customer(Customer.objects.get())
    for _ in range(2):
        assert not any(words in str(exported()) for words in ("Ring", "spare lid", "t.example"))
        sync("--full")
