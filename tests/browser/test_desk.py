import re

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, say
from tests.standin import Step

WATCH_ALERTS = """
window.alerts = { tones: 0, notifications: 0 };
document.hasFocus = () => false;
window.Notification = class { static permission = "granted"; constructor() { alerts.notifications++; } };
window.OscillatorNode = class extends OscillatorNode { start(at) { alerts.tones++; super.start(at); } };
"""


def test_ask_hand_off_take_over_reply_hand_back(visit, demo, model):
    staff, customer = visit(demo, "demo-agent"), visit(demo)
    expect(staff.get_by_text("Nobody is waiting.")).to_be_visible()
    staff.locator("#view-waiting").focus()
    say(customer, "My flask leaks")
    customer.get_by_role("button", name="Not helpful").click()
    customer.get_by_role("button", name="Talk to a person").click()
    expect(customer.locator("#presence")).to_have_text("Waiting for a person")

    expect(staff).to_have_title(re.compile(r"^\(1\)"))
    expect(staff.locator("#view-waiting")).to_be_focused()
    staff.get_by_role("link", name="My flask leaks").click()
    expect(staff.get_by_role("log")).to_contain_text("Not helpful")
    expect(staff.locator("#orders")).to_contain_text("A2024")
    staff.get_by_role("button", name="Take over").click()
    expect(customer.locator("#presence")).to_have_text("Talking to a person")
    staff.get_by_label("Your message").fill("We will send a new lid.")
    staff.get_by_role("button", name="Send reply").click()
    expect(customer.get_by_role("log")).to_contain_text("We will send a new lid.")
    say(customer, "Lovely, thanks")
    expect(staff.get_by_role("log")).to_contain_text("Lovely, thanks")
    staff.get_by_role("button", name="Hand back").click()
    expect(customer.locator("#presence")).to_have_text("AI assistant")

    model.will(Step("A new lid."))
    say(customer, "What was I promised?")
    expect(customer.locator("#log .assistant .bubble").last).to_have_text("A new lid.")
    assert "We will send a new lid." in model.last_read


def test_an_agent_writes_first_and_moves_about_by_keyboard_and_on_a_phone(visit, basic_demo):
    staff = visit(basic_demo, "demo-agent")
    staff.wait_for_load_state()
    staff.keyboard.press("c")
    staff.get_by_placeholder("Name, e-mail").fill("A2024")
    expect(staff.get_by_role("radio")).to_be_checked()
    staff.get_by_label("First message").fill("Your lid is back in stock.")
    staff.get_by_role("button", name="Send", exact=True).dblclick()
    expect(staff.get_by_role("log")).to_contain_text("Your lid is back in stock.")
    expect(staff.locator("#rows [data-open]")).to_have_count(1)

    staff.keyboard.press("r")
    staff.keyboard.type("c?1")
    expect(staff.get_by_label("Your message")).to_have_value("c?1")
    staff.keyboard.press("Escape")
    staff.locator("body").dispatch_event("keydown", {"key": "c", "isComposing": True})
    staff.keyboard.press("?")
    expect(staff.get_by_role("dialog")).to_contain_text("Next conversation")
    staff.keyboard.press("Escape")

    staff.set_viewport_size(PHONE)
    staff.get_by_role("button", name="Customer and orders").click()
    expect(staff.locator("#thread")).to_be_hidden()
    staff.get_by_role("button", name="Back to the conversation").click()
    staff.get_by_role("button", name="Back to the list").click()
    expect(staff.locator("#rows [data-open]")).to_be_focused()
    staff.go_back()
    expect(staff.get_by_role("log")).to_be_visible()
    expect(staff.locator("#rows")).to_be_hidden()

    staff.context.clear_cookies()
    expect(staff.locator("#signed-out a")).to_be_visible()


def test_a_first_message_and_its_customer_outlast_a_reload_until_it_is_sent(visit, basic_demo):
    def reopen():
        staff.reload()
        staff.get_by_role("button", name="New conversation").click()

    staff = visit(basic_demo, "demo-admin")
    reopen()
    staff.get_by_placeholder("Name, e-mail").fill("@example")
    staff.get_by_role("radio").nth(1).check()
    customer = staff.get_by_role("radio", checked=True).get_attribute("value")
    staff.get_by_label("First message").fill("Your kettle is ready.")
    reopen()
    expect(staff.get_by_label("First message")).to_have_value("Your kettle is ready.")
    expect(staff.get_by_role("radio", checked=True)).to_have_attribute("value", customer)
    staff.get_by_role("button", name="Send", exact=True).click()
    expect(staff.get_by_role("log")).to_contain_text("Your kettle is ready.")
    reopen()
    expect(staff.get_by_label("First message")).to_have_value("")


def test_a_new_wait_sounds_and_notifies_unless_muted(visit, basic_demo):
    staff = visit(basic_demo, "demo-agent")
    staff.add_init_script(WATCH_ALERTS)
    with staff.expect_response(re.compile("/poll/")):
        staff.reload()
    staff.locator("#inbox-title").click()
    for count in (1, 2):
        visit(basic_demo).get_by_role("button", name="Talk to a person").click()
        expect(staff).to_have_title(re.compile(rf"^\({count}\)"))
        assert staff.evaluate("alerts") == {"tones": 2, "notifications": count}
        if count == 1:
            staff.get_by_role("button", name="Mute the sound").click()


def test_a_supervisor_with_no_model_runs_reports_from_buttons(visit, basic_demo):
    page = visit(basic_demo, "demo-admin")
    page.get_by_role("link", name="Ask about the shop").click()
    expect(page.get_by_text("No model is configured")).to_be_visible()
    page.get_by_role("button", name="Late parcels").click()
    expect(page.locator(".card table")).to_contain_text("A2015")
