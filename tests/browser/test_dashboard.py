from playwright.sync_api import expect

from tests.browser.conftest import say


def test_a_supervisor_reads_the_dashboard(visit, demo, model):
    customer, page = visit(demo), visit(demo, "demo-admin")
    say(customer, "Hello")
    expect(customer.locator("#log")).to_contain_text("Noted.")

    page.goto(f"{demo.url}/admin/dashboard/")
    only_talk = page.get_by_role("row", name="Nothing was looked up or changed")
    expect(only_talk.get_by_role("cell", name="1", exact=True)).to_be_visible()
    expect(page.get_by_role("row", name="Assumed to be resolved")).to_contain_text("25%")
