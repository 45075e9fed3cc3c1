import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, Demo, say


@pytest.fixture
def site():
    with Demo(SUPPORT_RETURN_INSTRUCTIONS="Put the label from the box on the parcel.") as running:
        yield running


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_customer_removes_and_returns_units_and_staff_accept_a_part(visit, site, viewport):
    page = visit(site, viewport=viewport)
    say(page, "Show me order A2019")
    page.get_by_role("button", name="Remove items").click()
    page.get_by_label("手作陶瓷马克杯").check()
    page.get_by_label("Quantity").fill("2")
    page.get_by_role("button", name="Review the change").click()
    expect(page.locator(".proposal")).to_contain_text("124.20")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("log")).to_contain_text("The items are removed")

    say(page, "I want to return A2011")
    page.get_by_role("button", name="Return items").click()
    page.get_by_label("水洗棉四件套").check()
    page.get_by_label("手作陶瓷马克杯").check()
    page.get_by_label("Reason").fill("The colour is wrong")
    page.get_by_role("button", name="Review the change").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".receipt .status")).to_have_text("Awaiting review")
    conversation = page.url.partition("#")[2]
    page.locator("#new-conversation").dispatch_event("click")

    staff = visit(site, "demo-admin", viewport=viewport)
    staff.goto(f"{site.url}/admin/orders/return/?q=A2011")
    staff.get_by_role("link", name="A2011").click()
    label = {"name": "label.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4 label"}
    staff.get_by_label("Shipping label").set_input_files(label)
    staff.get_by_role("button", name="Approve").click()
    staff.get_by_label("手作陶瓷马克杯").check()
    staff.get_by_label("Note to the customer").fill("The mug is used, and repacking costs 10.")
    staff.get_by_label("Amount to refund").fill("3890")
    staff.get_by_role("button", name="Received: settle").click()
    expect(staff.locator(".errornote")).to_contain_text("458.00 that is left")
    staff.get_by_label("Amount to refund").fill("389")
    staff.get_by_role("button", name="Received: settle").click()

    expect(staff.locator(".messagelist")).to_be_visible()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.locator("a:has(.unread-mark)").dispatch_event("click")
    expect(page.locator(".unread-line + .turn")).to_contain_text("Put the label")
    expect(page.locator(".unread-line + .turn .bubble")).to_have_css("text-align", "start")
    expect(page.get_by_role("log")).to_contain_text("accepted in part")
    expect(page.locator(".receipt .status")).to_have_text(["Accepted"] * 3)
    expect(page.get_by_text("Awaiting review")).to_have_count(0)
    expect(page.locator(".receipt footer")).to_have_count(0)
    assert page.url.endswith(conversation)
    with page.expect_download() as download:
        page.locator(".receipt").get_by_role("button", name="label.pdf").click()
    assert download.value.path().read_bytes() == label["buffer"]
    for words in ("389.00", "Not accepted", "repacking costs 10", "Received on"):
        expect(page.locator(".receipt").last).to_contain_text(words)
