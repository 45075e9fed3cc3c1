"""An order from a spreadsheet lives in another system, which has to hear of a change."""

from importlib import import_module

import pytest
from django.apps import apps

from orders.models import Order, ShopWrite
from tests.helpers import Chat, deliver_all, exported

ROW = {"order_number": "77", "customer_id": "lin", "status": "paid", "total": "48.00", "item": "Pan"}


@pytest.fixture
def asked(shop, sheet, settings):
    settings.SUPPORT_WEBHOOK_URL = ""
    sheet(ROW)
    chat = Chat("lin")
    assert chat.decide(chat.propose("cancel_order", order_number="77"))["status"] == "with_staff"
    return chat


def done_by_hand(staff):
    staff.client.post(f"/admin/requests/{ShopWrite.objects.get().pk}/", {"act": "done"})


def refunds():
    return [entry["amount"] for entry in exported("77")["payments"] if entry["kind"] == "refund"]


def test_with_no_webhook_nothing_changes_until_staff_have_done_it(asked, boss):
    assert (exported("77")["status"], refunds()) == ("paid", [])
    assert "Nothing has changed yet" in asked.turns[-1]["text"]

    done_by_hand(boss)
    deliver_all()

    assert (exported("77")["status"], refunds()) == ("cancelled", ["48.00"])
    assert (asked.actions[-1]["status"], asked.turns[-1]["is_answer"]) == ("done", True)


def test_what_an_import_has_brought_meanwhile_is_not_recorded_again(asked, boss, sheet):
    sheet(ROW | {"status": "cancelled", "refunded": "48.00"})
    done_by_hand(boss)
    assert refunds() == ["48.00"]


def test_with_a_webhook_it_is_made_at_once(shop, sheet):
    sheet(ROW)
    Chat("lin").change("cancel_order", order_number="77")


def test_a_tracking_sheet_leaves_an_order_from_json_as_it_is(shop, sheet):
    sheet({"order_number": "A2025", "tracking_number": "T1", "status": "paid"})
    assert not Order.objects.get(number="A2025").from_sheet


def test_orders_that_an_earlier_release_took_from_sheets_are_known(shop, sheet):
    sheet(ROW | {"customer_id": "new"})
    Order.objects.update(from_sheet=False)
    import_module("orders.migrations.0012_orders_from_sheets").mark_orders_from_sheets(apps, None)
    assert [order.number for order in Order.objects.filter(from_sheet=True)] == ["77"]
