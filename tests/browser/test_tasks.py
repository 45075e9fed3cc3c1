from playwright.sync_api import expect

from tests.browser.conftest import say


def test_a_question_is_left_by_button_and_answered_without_taking_over(visit, basic_demo):
    staff, customer = visit(basic_demo, "demo-agent"), visit(basic_demo, "demo-emma")
    say(customer, "Show order E5110")
    customer.get_by_role("button", name="Ask our team").click()
    customer.get_by_label("What should they do or find out?").fill("When will it leave?")
    customer.get_by_role("button", name="Send to our team").click()
    expect(customer.locator(".card.task")).to_contain_text("When will it leave?")

    expect(staff.locator("#view-tasks b")).to_have_text("1")
    staff.get_by_role("link", name="Task for staff").click()
    staff.get_by_label("Your answer to the customer").fill("On Monday.")
    staff.get_by_role("button", name="Send the answer").click()
    expect(customer.locator("#log")).to_contain_text("On Monday.")
    expect(staff.locator("#view-tasks b")).to_have_text("0")
    expect(customer.locator("#presence")).to_contain_text("assistant")


def test_a_stock_alert_is_made_and_cancelled_by_buttons(visit, basic_demo):
    page = visit(basic_demo, "demo-emma")
    say(page, "Is the throw in stock?")
    for name in ("Tell me when it is back", "Review the change", "Confirm"):
        page.get_by_role("button", name=name).click()
    expect(page.locator("#log")).to_contain_text("We will e-mail you once")
    say(page, "Show my account details")
    for name in ("Cancel a stock alert", "Review the change", "Confirm"):
        page.get_by_role("button", name=name).click()
    expect(page.locator("#log")).to_contain_text("We will not e-mail you")
