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
