"""The widget on another site, with third-party cookies blocked."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Demo, say
from tests.helpers import token
from tests.recorder import Recorder
from tests.services import wait_for

SECRET = "a-secret-for-the-widget-0123456789abcdef"


@pytest.fixture(scope="module")
def sites():
    with Recorder("") as storefront:
        # localhost and 127.0.0.1 are different sites to a browser.
        origin = storefront.url.replace("127.0.0.1", "localhost")
        with Demo(SUPPORT_IDENTITY_SECRET=SECRET, SUPPORT_WIDGET_ORIGINS=origin, SUPPORT_SHOP_COLOR="#ffcc00") as demo:
            storefront.replies[0] = (
                f'<html lang="en"><script src="{demo.url}/widget.js" data-token="getToken"></script>'
            )
            yield demo, origin


def test_a_customer_chats_on_the_shops_site_and_a_switch_of_user_clears_it(visit, sites):
    demo, origin = sites
    page, addresses = visit(demo, None), []
    tokens = [token("demo-lin", secret=SECRET, exp=int(time.time()) - 60), token("demo-lin", secret=SECRET)]
    page.expose_function("getToken", lambda: tokens.pop(0) if len(tokens) > 1 else tokens[0])
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(origin)
    launcher = page.get_by_role("button", name="Chat with Juniper Home")
    expect(launcher).to_have_css("background-color", "rgb(255, 204, 0)")
    launcher.click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("#welcome")).to_be_visible()

    say(frame, "Where is A2024?")

    expect(frame.locator(".card.parcel")).to_contain_text("YT7700123456")
    assert not page.context.cookies()
    assert not any(tokens[0] in address for address in addresses)
    for tokens[0], shown in ((token("demo-emma", secret=SECRET), "How can we help?"), (None, "How can we help?")):
        page.evaluate("SupportChat.refresh()")
        expect(frame.get_by_text(shown)).to_be_visible()
        expect(frame.get_by_text("A2024")).to_have_count(0)


def test_a_site_that_is_not_listed_cannot_frame_the_chat(browser, sites):
    _demo, origin = sites
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(origin.replace("localhost", "127.0.0.1"))
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.get_by_role("button").click()


def test_an_imported_customer_signs_in_with_a_code(visit, sites):
    demo, _origin = sites
    page = visit(demo, None)
    page.goto(demo.url)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_text("Sign in with a code").click()
    page.get_by_label("e-mail address").fill("omar@example.com")
    page.get_by_role("button", name="Send me a code").click()
    code = wait_for(lambda: re.search(r"^\d{8}$", (demo.folder / "demo.log").read_text(), re.MULTILINE))
    page.get_by_label("Code").fill(code[0])
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator(".who")).to_have_text("Omar Haddad")
