"""An owner goes live a stage at a time, with the widget on another site and third-party cookies blocked."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, Demo, say
from tests.recorder import Recorder


@pytest.fixture(scope="module")
def sites():
    with Recorder("") as storefront:
        origin = storefront.url.replace("127.0.0.1", "localhost")
        with Demo(SUPPORT_WIDGET_ORIGINS=origin) as demo:
            storefront.replies[0] = f'<html lang="en"><script src="{demo.url}/widget.js"></script><h1>Shop</h1>'
            yield demo, origin


def choose(owner, demo, stage):
    owner.goto(f"{demo.url}/admin/teach/go-live/")
    owner.get_by_label(stage).check()
    owner.get_by_role("button", name="Save").click()
    expect(owner.locator(".stage", has_text=stage)).to_contain_text("In effect")


def test_staff_preview_the_widget_then_approve_its_answers_then_pause_it(visit, sites):
    demo, origin = sites
    owner, stranger = visit(demo, "demo-owner"), visit(demo, None)
    choose(owner, demo, "The widget is for staff only")
    stranger.goto(origin)
    stranger.wait_for_function("window.SupportChat")
    expect(stranger.get_by_role("button")).to_have_count(0)

    with owner.expect_popup() as opened:
        owner.get_by_role("link", name=origin).click()
    preview = opened.value
    expect(preview).to_have_url(f"{origin}/")
    preview.reload()
    preview.get_by_role("button", name="Chat with").click()
    frame = preview.frame_locator("iframe")
    expect(frame.locator("#welcome")).to_be_visible()
    say(frame, "What is your return policy?")
    expect(frame.locator("#log .turn.assistant").first).to_be_visible()

    choose(owner, demo, "Answers are drafts for staff")
    customer = visit(demo, viewport=PHONE)
    say(customer, "Please cancel order A2031")
    expect(customer.locator("#activity")).to_have_text("A member of our team will answer here.")
    owner.goto(f"{demo.url}/admin/inbox/")
    owner.get_by_text("Draft to send").click()
    expect(owner.get_by_text("Draft, not sent yet")).to_be_visible()
    expect(customer.locator(".turn.assistant:visible")).to_have_count(0)
    owner.locator(".outgoing").get_by_role("button", name="Send").click()
    customer.get_by_role("button", name="Confirm").click()
    expect(customer.locator(".proposal .status.done")).to_be_visible()

    supervisor = visit(demo, "demo-admin")
    supervisor.goto(f"{demo.url}/admin/dashboard/")
    supervisor.get_by_role("button", name="Pause the assistant").click()
    expect(owner.locator("#paused")).to_be_visible()
    say(customer, "Where is A2024?")
    expect(customer.get_by_text("You are in the queue for a person")).to_be_visible()
    supervisor.get_by_role("button", name="Resume the assistant").click()
    expect(owner.locator("#paused")).to_be_hidden()


def test_on_a_phone_the_menu_shows_this_page(visit, sites):
    demo, _origin = sites
    owner = visit(demo, "demo-owner", viewport=PHONE)
    owner.goto(f"{demo.url}/admin/teach/go-live/")
    expect(owner.locator(".owner-menu [aria-current]")).to_be_in_viewport()
