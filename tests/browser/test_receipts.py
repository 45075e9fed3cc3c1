import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, say


@pytest.mark.parametrize(("viewport", "number"), [(PHONE, "E5064"), (DESKTOP, "E5110")])
def test_a_receipt_opens_in_a_tab_and_an_invoice_is_requested(visit, basic_demo, viewport, number):
    page = visit(basic_demo, "demo-emma", viewport=viewport)
    say(page, f"I need a receipt for {number}")
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Open the receipt").click()
    expect(opened.value.get_by_role("heading")).to_have_text(f"Receipt for order {number}")

    page.get_by_role("button", name="Request an invoice").click()
    page.get_by_label("Company or name on the invoice").fill("Example Ltd")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#log")).to_contain_text("Your request is with staff")
