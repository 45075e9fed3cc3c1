import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE
from tests.samples import order

REFUND_HERE = """
from orders.changes.ledger import Ledger
from orders.models import Order
ledger = Ledger(Order.objects.get(number="%s"))
ledger.write(ledger.refund_to_payers(ledger.net - 171))
"""


@pytest.mark.parametrize(("number", "viewport", "locale"), [("C1", DESKTOP, "en-US"), ("C2", PHONE, "zh-CN")])
def test_staff_say_that_a_larger_refund_is_ours(basic_demo, visit, tmp_path, number, viewport, locale):
    def report(*refunds):
        payments = [{"kind": "payment", "amount": "211.00"}, *refunds]
        file = tmp_path / "shop.json"
        file.write_text(json.dumps({"orders": [order(number, customer="demo-lin", payments=payments)]}))
        basic_demo.manage("import_orders", str(file))

    report()
    basic_demo.manage("shell", "-c", REFUND_HERE % number)
    report({"kind": "refund", "amount": "53.00"})
    page = visit(basic_demo, "demo-admin", viewport=viewport, locale=locale)
    page.goto(f"{basic_demo.url}/admin/orders/importconflict/")
    page.locator("#result_list tbody th a").first.click()
    expect(page.locator("legend")).to_contain_text("40.00")
    page.check("[value=included]")
    page.click(".settle-ledger [type=submit]")
    expect(page.locator(".messagelist .success")).to_contain_text(number)
    (settled,) = (each for each in json.loads(basic_demo.manage("export_orders"))["orders"] if each["number"] == number)
    assert [entry["amount"] for entry in settled["payments"]] == ["211.00", "40.00", "13.00"]
