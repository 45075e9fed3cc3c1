"""What is on the screen or in a form outlasts a handoff, a sign-in and the end of a session."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import say
from tests.browser.test_shared_browser import sign_in
from tests.browser.test_visitors import ask_for_code, type_code
from tests.standin import Step


@pytest.fixture
def endless_reply():
    """Its one word streams, and it does not end while the test runs."""
    over = Event()
    yield Step("Friday", midway=over.wait)
    over.set()


def test_words_stay_when_the_customer_asks_for_a_person(visit, demo, model, endless_reply):
    model.will(endless_reply)
    page = visit(demo)
    say(page, "When does it come?")
    expect(page.locator("#streaming")).to_contain_text("Friday")

    page.get_by_role("button", name="Talk to a person").click()

    expect(page.locator("#log .turn")).to_contain_text(["When", "Friday This reply was interrupted.", "in the queue"])
    expect(page.locator("#streaming")).to_be_hidden()


def test_words_stay_when_a_visitor_signs_in(visit, demo, model, endless_reply):
    model.will_call("ask_to_sign_in")
    model.will(Step("Please sign in."), endless_reply, Step("Here it is.", delay=2))
    page = visit(demo, None)
    page.goto(demo.url)
    expect(page.locator("#new-conversation")).to_be_enabled()
    say(page, "Where is my order?")
    expect(page.get_by_role("log")).to_contain_text("Please sign in.")
    code = ask_for_code(demo, page, "omar@example.com")
    say(page, "When do you ship?")
    expect(page.locator("#streaming")).to_contain_text("Friday")

    type_code(page, code)

    expect(page.locator("#log .turn")).to_contain_text(["Friday", "You are signed in.", "Here it is."])


def test_a_form_is_as_it_was_left_for_its_customer_until_they_go_back(visit, basic_demo):
    def open_form():
        page.get_by_role("button", name="Change address", exact=True).click()
        return page.get_by_label("Street and number")

    page = visit(basic_demo)
    say(page, "Change the address of A2031")
    street = open_form().input_value()
    page.get_by_label("Street and number").fill("8 Sample Road")
    page.context.clear_cookies(name="sessionid")

    sign_in(page, basic_demo, "demo-lin")

    expect(open_form()).to_have_value("8 Sample Road")
    page.get_by_role("button", name="Back").click()
    expect(open_form()).to_have_value(street)


@pytest.mark.parametrize(("unsent", "both"), [("", "my parcel?"), ("Where is", "Where is\nmy parcel?")])
def test_words_typed_while_the_page_loads_are_kept(visit, demo, unsent, both):
    page, held = visit(demo), []
    box, send = page.locator("#composer textarea"), page.get_by_role("button", name="Send", exact=True)
    box.fill(unsent)
    with page.expect_request("**/chat/main*.js"):
        page.route("**/chat/main*.js", lambda route: held.append(route), times=1)
        page.reload(wait_until="commit")
    box.fill("my parcel?")
    expect(send).to_be_disabled()

    held[0].continue_()

    expect(send).to_be_enabled()
    expect(box).to_have_value(both)
    page.reload()
    expect(box).to_have_value(both)
