import json

import pytest

from orders.models import Customer, Delivery, HistoryEntry, Order, Shipment
from tests.orders.admin.forms import edit, url_of


@pytest.fixture(autouse=True)
def webhook(shop, settings):
    settings.SUPPORT_WEBHOOK_URL = "http://127.0.0.1/never-sent"


def sent():
    return [json.loads(delivery.body) for delivery in Delivery.objects.filter(kind="webhook").order_by("pk")]


def test_an_edit_reaches_the_webhook_and_the_history_has_both_values(admin_client):
    order = Order.objects.get(number="A2025")
    refund = {"payments-TOTAL_FORMS": 2, "payments-1-kind": "refund", "payments-1-amount": "5"}
    edit(admin_client, order, {"status": "shipped", "tax": "3", "lines-0-quantity": 2} | refund)
    (body,) = sent()
    assert (body["type"], body["data"]["change"]["old"]["status"]) == ("edit", "paid")
    assert body["data"]["order"]["payments"][-1]["amount"] == "5.00"
    page = admin_client.get(url_of(order)).text
    assert "211.000" not in page
    for words in ("Being prepared → Shipped", "Tax: — → CN¥3.00", "Flask · Quantity: 1 → 2", "Refund, Amount CN¥5.00"):
        assert words in page


def test_saving_nothing_new_or_something_wrong_sends_nothing(admin_client):
    order = Order.objects.get(number="A2025")
    assert edit(admin_client, order, {}).status_code == 302
    assert "cannot have shipped" in edit(admin_client, order, {"lines-0-shipped_quantity": 2}).text
    assert not sent()


def test_an_edit_is_undone_if_its_webhook_cannot_be_stored(admin_client, monkeypatch):
    monkeypatch.setattr(Delivery, "save", lambda *args, **kwargs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        edit(admin_client, Order.objects.get(number="A2025"), {"status": "shipped"})
    assert Order.objects.get(number="A2025").status == "paid"


def test_a_parcels_own_page_reports_to_its_order(admin_client):
    parcel = Shipment.objects.get(order__number="A2024")
    edit(admin_client, parcel, {"status": "problem", "events-0-place": "广州"})
    admin_client.post(url_of(parcel, "delete"), {"post": "yes"})
    assert [len(body["data"]["order"]["shipments"]) for body in sent()] == [1, 0]
    assert "深圳 → 广州" in admin_client.get(url_of(parcel.order)).text


def test_an_accounts_edit_is_reported(admin_client):
    customer = Customer.objects.get(pk="lin")
    edit(admin_client, customer, {"payment_methods-2-balance": "10", "address_city": "宁波市"})
    assert sent()[0]["data"]["change"]["fields"] == ["address", "payment_methods"]
    assert "gift · Balance: 250.00 → 10.00" in admin_client.get(url_of(customer)).text


def test_an_entry_that_holds_only_names_still_shows(admin_client):
    order = Order.objects.get(number="A2025")
    HistoryEntry.objects.create(customer_id="lin", order=order, change="edit", details={"fields": ["lines", "gone"]})
    assert "Items, gone" in admin_client.get(url_of(order)).text
