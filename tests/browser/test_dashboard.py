from playwright.sync_api import expect

from tests.browser.conftest import say


def test_a_supervisor_tests_the_set_up_and_reads_the_dashboard(visit, demo, model):
    customer, page = visit(demo), visit(demo, "demo-admin")
    say(customer, "Hello")
    page.get_by_role("link", name="See what is still to be set up").click()
    expect(page.locator("#step-model")).to_contain_text("Not tested yet")
    page.get_by_role("button", name="Test connections").click()
    expect(page.locator("#step-model")).to_contain_text("Ready", timeout=15_000)

    page.goto(f"{demo.url}/admin/dashboard/")
    expect(page.get_by_role("row", name="Nothing was looked up or changed")).to_be_visible()
    expect(page.get_by_role("row", name="Assumed to be resolved")).to_contain_text("25%")
