"""No press acts on a control that has just appeared or moved.

The page's clock stands still in these tests, so "just" does not depend on how busy the machine is.
"""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, say
from tests.browser.test_links import PROPOSAL, link_from
from tests.browser.test_order_actions import refund_form
from tests.browser.test_thread import waiting

SETTLE_MS = 700
# Each click that the page lets through to a button is counted, and goes no further.
COUNT_PRESSES = """() => {
  window.presses = 0;
  document.addEventListener("click", (event) => {
    if (!event.target.closest("button")) return;
    presses += 1;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}"""


def stop_the_clock(page):
    page.clock.pause_at(datetime.now(UTC) + timedelta(minutes=1))


def middle(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, control):
    page.mouse.click(*middle(control))


def tap(page, control):
    page.touchscreen.tap(*middle(control))


def enter(page, control):
    control.focus()
    page.keyboard.press("Enter")


def acts(page, press, control):
    before = page.evaluate("presses")
    press(page, control)
    return page.evaluate("presses") > before


@pytest.fixture
def page(visit, basic_demo):
    """A form has just been sent, and its Confirm has just appeared."""
    page = visit(basic_demo, viewport=PHONE, touch=True)
    say(page, "Show me order A2031")
    page.get_by_role("button", name="Cancel order").click()
    page.get_by_role("button", name="Review the change").wait_for()
    stop_the_clock(page)
    page.get_by_role("button", name="Review the change").dispatch_event("click")
    expect(confirm(page)).to_be_in_viewport()
    page.evaluate(COUNT_PRESSES)
    return page


def confirm(page):
    return page.get_by_role("button", name="Confirm")


@pytest.mark.parametrize("press", [click, tap, enter])
def test_confirm_takes_no_press_until_it_has_stood_still(page, press):
    expect(confirm(page)).to_be_disabled()
    assert not acts(page, press, confirm(page))
    page.clock.run_for(SETTLE_MS)
    assert acts(page, press, confirm(page))


def test_tapping_on_and_on_never_gets_through(page):
    for _ in range(6):
        assert not acts(page, click, confirm(page))
        page.clock.run_for(SETTLE_MS // 2)


def test_the_second_click_of_a_slow_pair_does_nothing(page):
    page.get_by_role("button", name="Talk to a person").click(force=True)
    page.clock.run_for(SETTLE_MS)
    page.mouse.move(*middle(confirm(page)))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.evaluate("presses") == 1


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_a_key_that_is_held_from_before_does_nothing(page, key):
    page.locator("#scroller").focus()
    page.keyboard.down(key)
    page.clock.run_for(5 * SETTLE_MS)
    confirm(page).focus()
    page.keyboard.down(key)
    page.keyboard.up(key)
    assert page.evaluate("presses") == 0


def test_a_confirm_that_the_page_moves_must_stand_still_again(page):
    page.clock.run_for(SETTLE_MS)
    page.locator("#composer textarea").fill("one\ntwo\nthree\nfour")
    expect(confirm(page)).to_be_disabled()
    assert not acts(page, click, confirm(page))


def test_a_links_confirm_takes_no_press_as_its_page_opens(visit, basic_demo):
    page, link = visit(basic_demo, None), link_from(basic_demo, PROPOSAL)
    stop_the_clock(page)
    page.goto(link)
    page.evaluate(COUNT_PRESSES)
    assert not acts(page, click, confirm(page))
    page.clock.run_for(SETTLE_MS)
    assert acts(page, click, confirm(page))


def test_apply_now_takes_no_press_as_it_appears(visit, basic_demo):
    staff = refund_form(visit, basic_demo)
    stop_the_clock(staff)
    staff.get_by_label("Reason").press("Enter")
    apply_now = staff.get_by_role("button", name="Apply now")
    apply_now.wait_for()
    staff.evaluate(COUNT_PRESSES)
    assert not acts(staff, click, apply_now)
    staff.clock.run_for(SETTLE_MS)
    assert acts(staff, click, apply_now)


def test_a_records_save_takes_no_press_as_its_page_opens_but_enter_in_a_field_works(visit, basic_demo):
    staff = visit(basic_demo, "demo-admin")
    stop_the_clock(staff)
    staff.goto(f"{basic_demo.url}/admin/support_bot/tag/add/")
    expect(staff.get_by_role("button", name="Save", exact=True)).to_be_disabled()
    staff.get_by_label("Name").fill("Dents")
    staff.keyboard.press("Enter")
    expect(staff.get_by_text("was added successfully")).to_be_visible()


def desk_on_a_waiting_customer(visit, site):
    customer, staff = waiting(visit, site, "demo-emma", "Hello"), visit(site, "demo-agent")
    staff.goto(f"{site.url}/admin/inbox/?open={customer.url.partition('#')[2]}")
    expect(staff.get_by_role("button", name="Take over")).to_be_enabled()
    return customer, staff


@pytest.mark.parametrize("way", ["click", "dblclick", "shortcut"])
def test_typing_just_after_take_over_writes_a_reply(visit, basic_demo, way):
    customer, staff = desk_on_a_waiting_customer(visit, basic_demo)
    if way == "shortcut":
        staff.keyboard.press("a")
    else:
        getattr(staff.get_by_role("button", name="Take over"), way)()

    staff.keyboard.type("excuse me, ")
    expect(staff.get_by_role("button", name="Hand back")).to_be_visible()
    staff.keyboard.type("sorry to keep you")

    expect(staff.get_by_label("Your message")).to_have_value("excuse me, sorry to keep you")
    expect(customer.locator("#presence")).to_have_text("Talking to a person")


@pytest.mark.parametrize("words", ["Excuse me", "hello there"])
def test_a_sentence_begun_outside_the_box_goes_into_it(visit, basic_demo, words):
    _customer, staff = desk_on_a_waiting_customer(visit, basic_demo)
    staff.keyboard.type(words)
    expect(staff.get_by_label("Your message")).to_have_value(words)
