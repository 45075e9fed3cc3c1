from playwright.sync_api import expect

from tests.browser.conftest import say


def test_staff_refund_at_once_and_send_a_change_for_the_customer_to_confirm(visit, basic_demo):
    customer = visit(basic_demo)
    say(customer, "Show me order A2031")
    expect(customer.locator(".card.order")).to_be_visible()
    staff = visit(basic_demo, "demo-admin")
    staff.goto(f"{basic_demo.url}/admin/inbox/?open={customer.url.partition('#')[2]}")
    order, dialog = staff.locator("#orders .order").first, staff.locator(".order-dialog")

    order.get_by_role("button", name="Refund").click()
    dialog.get_by_label("Amount").fill("12.345")
    dialog.get_by_label("Reason").fill("The box was <b>dented</b>")
    dialog.get_by_role("button", name="Review the change").click()
    expect(dialog.get_by_role("alert")).to_contain_text("decimal places")
    dialog.get_by_label("Amount").fill("12.5")
    dialog.get_by_role("button", name="Review the change").click()
    expect(dialog).to_contain_text("The box was <b>dented</b>")
    dialog.get_by_role("button", name="Apply now").dblclick()
    expect(order).to_contain_text("Refund recordedCN¥12.50")
    expect(customer.get_by_role("log")).to_contain_text("A refund for order A2031 is recorded.")

    order.get_by_role("button", name="Change address").click()
    dialog.get_by_label("Street and number").fill("新街9号")
    dialog.get_by_role("button", name="Review the change").click()
    dialog.get_by_role("button", name="Send to the customer to confirm").click()
    customer.get_by_role("button", name="Confirm").click()
    expect(order).to_contain_text("新街9号")


def refund_form(visit, site):
    customer = visit(site)
    say(customer, "Show me order A2024")
    expect(customer.locator(".card.order")).to_be_visible()
    staff = visit(site, "demo-admin")
    staff.goto(f"{site.url}/admin/inbox/?open={customer.url.partition('#')[2]}")
    staff.locator("#orders .order").first.get_by_role("button", name="Refund").click()
    staff.get_by_label("Amount").fill("1")
    staff.get_by_label("Reason").fill("Dented")
    return staff


def test_the_second_click_on_review_applies_nothing(visit, basic_demo):
    staff, posts = refund_form(visit, basic_demo), []
    staff.get_by_role("button", name="Review the change").click()
    staff.get_by_role("button", name="Apply now").hover()
    staff.on("request", lambda request: request.method == "POST" and posts.append(request))
    staff.mouse.down(click_count=2)
    staff.mouse.up(click_count=2)
    staff.get_by_role("dialog").get_by_role("button", name="Back").click()
    expect(staff.get_by_label("Amount")).to_have_value("1")
    assert not posts


def test_a_change_goes_through_after_signing_in_again_in_another_tab(visit, basic_demo):
    staff = refund_form(visit, basic_demo)
    staff.context.clear_cookies()
    other = staff.context.new_page()
    other.goto(f"{basic_demo.url}/sign-in")
    other.click("button[value=demo-admin]")
    other.locator(".desk-nav").wait_for()
    staff.get_by_role("button", name="Review the change").click()
    expect(staff.get_by_role("button", name="Apply now")).to_be_visible()
