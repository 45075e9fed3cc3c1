from playwright.sync_api import expect

from tests.browser.conftest import say
from tests.standin import Step


def test_a_suggestion_lands_in_the_reply_box_and_a_bad_rating_becomes_a_case(visit, demo, model):
    customer, staff = visit(demo), visit(demo, "demo-admin")
    say(customer, "My flask leaks")
    customer.get_by_role("button", name="Not helpful").click()
    customer.get_by_role("button", name="Talk to a person").click()
    expect(customer.locator("#presence")).to_have_text("Waiting for a person")
    staff.goto(f"{demo.url}/admin/inbox/")
    staff.get_by_text("My flask leaks").first.click()
    expect(staff.get_by_role("log")).to_contain_text("Not helpful")

    model.will(Step(fault=500), Step(calls=[("get_order", {"order_number": "A2024"})]), Step("Shall we send a lid?"))
    staff.get_by_role("button", name="Suggest a reply").click()
    expect(staff.locator("#suggest-status")).to_contain_text("The model failed")
    staff.get_by_role("button", name="Suggest a reply").click()
    expect(staff.locator("#thread textarea:visible")).to_have_value("Shall we send a lid?")
    expect(customer.get_by_role("log")).not_to_contain_text("Shall we send a lid?")

    with staff.expect_download() as download:
        staff.get_by_role("link", name="Download as a case").click()
    assert "My flask leaks" in download.value.path().read_text()
