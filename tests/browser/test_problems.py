import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, Demo, say


@pytest.fixture
def site():
    with Demo(SUPPORT_GOODWILL_UP_TO="100") as running:
        yield running


def test_a_broken_mug_is_replaced_at_once_and_staff_decide_the_rest(visit, site):
    page = visit(site, viewport=PHONE)
    cards = page.locator(".card.order[data-order=A2011]")
    for item, remedy in [("手作陶瓷马克杯", "Replacement"), (None, "Refund")]:
        new_card = cards.nth(cards.count())  # An older one loses its buttons when this one comes.
        say(page, "Show me order A2011")
        new_card.get_by_role("button", name="Report a problem").click()
        page.get_by_label("What is wrong?").select_option(label="Damaged or faulty")
        if item:
            page.get_by_label(item).check()
        page.get_by_label("What would you like?").select_option(label=remedy)
        page.get_by_role("button", name="Review the change").click()
        page.get_by_role("button", name="Confirm").click()
        expect(page.get_by_role("log")).to_contain_text("is order A2011-R1" if item else "is with staff")

    staff = visit(site, "demo-admin")
    staff.goto(f"{site.url}/admin/orders/return/?q=A2011&status__exact=requested")
    staff.get_by_role("link", name="A2011").click()
    expect(staff.locator("#evidence")).to_contain_text("手作陶瓷马克杯 · Damaged or faulty · Replacement · Accepted")
    staff.get_by_role("button", name="Accept", exact=True).click()
    staff.goto(f"{site.url}/admin/dashboard/")
    expect(staff.locator("#gifts")).to_contain_text("CN¥59.00 within your limit and CN¥399.00 by staff")


def test_staff_send_a_replacement_from_the_inbox(visit, site):
    customer = visit(site)
    say(customer, "Show me order A2011")
    expect(customer.locator(".card.order")).to_be_visible()
    expect(customer.get_by_role("button", name="Send a replacement")).to_have_count(0)
    staff = visit(site, "demo-admin")
    staff.goto(f"{site.url}/admin/inbox/?open={customer.url.partition('#')[2]}")
    staff.locator("#orders .order").first.get_by_role("button", name="Send a replacement").click()
    dialog = staff.locator(".order-dialog")
    dialog.get_by_label("What is wrong?").select_option(label="Damaged or faulty")
    dialog.get_by_label("手作陶瓷马克杯").check()
    dialog.get_by_role("button", name="Review the change").click()
    dialog.get_by_role("button", name="Apply now").dblclick()
    expect(customer.get_by_role("log")).to_contain_text("Your replacement for order A2011 is order A2011-R1.")
