"""People who are not signed in, on the stand-alone page and in a widget on another site."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, Demo, say
from tests.helpers import token
from tests.recorder import Recorder
from tests.services import wait_for

SECRET = "a-secret-for-the-widget-0123456789abcdef"
CODE = re.compile(r"^\d{8}$", re.MULTILINE)


@pytest.fixture(scope="module")
def servers():
    with Recorder("") as storefront:
        origin = storefront.url.replace("127.0.0.1", "localhost")
        with Demo(SUPPORT_IDENTITY_SECRET=SECRET, SUPPORT_WIDGET_ORIGINS=origin) as demo:
            yield demo, storefront, origin


@pytest.fixture
def site(servers):
    return servers[0]


@pytest.fixture
def shop(visit, servers):
    """Opens the storefront. With `shopper`, a dict, its token callback returns `shopper["token"]` or fails."""
    demo, storefront, origin = servers

    def open_shop(shopper=None, **options):
        callback = "" if shopper is None else 'data-token="getToken"'
        storefront.replies[0] = (
            '<!doctype html><html lang="en"><button onclick="SupportChat.open()">Help</button>'
            f'<script src="{demo.url}/widget.js" {callback}></script>'
        )
        page = visit(demo, None, **options)
        page.context.expose_function("askShop", lambda: shopper)
        page.context.add_init_script(
            "getToken = async () => { const s = await askShop(); if (s.down) throw Error('down'); return s.token }"
        )
        page.goto(origin)
        return page, page.frame_locator("iframe")

    return open_shop


def launcher(page):
    return page.get_by_role("button", name="Chat with Juniper Home")


def open_chat(page):
    launcher(page).click()
    expect(page.frame_locator("iframe").locator("#welcome:visible, #log .turn").first).to_be_visible()


def code_sent_by(site, click):
    def codes():
        return CODE.findall((site.folder / "demo.log").read_text())

    before = len(codes())
    click()
    return wait_for(lambda: codes()[before:])[-1]


def ask_for_code(site, chat, email):
    chat.get_by_label("E-mail address").fill(email)
    return code_sent_by(site, chat.get_by_role("button", name="Send me a code").click)


def type_code(chat, code):
    chat.get_by_label("Code", exact=True).fill(code)
    chat.get_by_label("Code", exact=True).press("Enter")


def email_of(site, customer):
    script = f"from orders.models import Customer; print(Customer.objects.get(pk='{customer}').email)"
    return site.manage("shell", "-v0", "-c", script).strip()


def test_a_visitor_signs_in_by_code_in_the_widget_and_out_in_every_tab(shop, site):
    page, chat = shop()
    open_chat(page)
    assert page.evaluate("localStorage.getItem('support-chat:visitor')") is None
    say(chat, "Where is A2024?")
    first = ask_for_code(site, chat, email_of(site, "demo-lin"))
    page.reload()
    second = code_sent_by(site, chat.get_by_role("button", name="Send a new code").click)
    type_code(chat, first)
    expect(chat.locator(".visitor-form .error")).not_to_be_empty()

    type_code(chat, second)

    expect(chat.locator(".card.parcel")).to_contain_text("YT7700123456")
    expect(chat.locator(".visitor-form")).to_have_count(0)
    verified = page.evaluate("JSON.parse(sessionStorage['support-chat:verified']).token")
    assert verified not in page.evaluate("JSON.stringify(localStorage)")
    assert not page.context.cookies()
    chat.locator("#composer textarea").fill("something private")
    with page.expect_popup() as opened:
        page.evaluate("open('/another-page')")
    other = opened.value.frame_locator("iframe")
    expect(other.locator(".card.parcel")).to_be_visible()

    other.get_by_role("button", name="Sign out").click()

    for each in (chat, other):
        expect(each.locator("#welcome")).to_be_visible()
        expect(each.locator("#composer textarea")).to_have_value("")
        expect(each.get_by_text("A2024")).to_have_count(0)
    headers = {"Authorization": f"Bearer {verified}"}
    wait_for(lambda: page.request.get(f"{site.url}/api/v1/me", headers=headers).status == 401)


def test_a_sign_in_by_code_ends_by_itself(visit, site):
    page = visit(site, None)
    page.clock.install()
    page.goto(site.url)
    say(page, "Show my recent orders")
    type_code(page, ask_for_code(site, page, "omar@example.com"))
    expect(page.get_by_text("Signed in as Omar Haddad")).to_be_visible()

    page.clock.fast_forward("02:00:01")

    expect(page.locator("#welcome")).to_be_visible()
    assert page.evaluate("sessionStorage.getItem('support-chat:verified')") is None


def test_a_visitor_keeps_chat_and_unsent_text_through_a_new_page_and_the_shops_sign_in(shop):
    shopper = {"token": None}
    page, chat = shop(shopper)
    open_chat(page)
    say(chat, "Where is A2024?")
    expect(chat.locator(".card.sign_in")).to_be_visible()
    chat.locator("#composer textarea").fill("half a thought")
    page.wait_for_function("sessionStorage['support-chat:draft'].includes('half')")

    shopper["token"] = token("demo-lin", secret=SECRET)
    page.goto(f"{page.url}account")

    expect(chat.locator(".card.parcel")).to_be_visible()
    expect(chat.locator("#composer textarea")).to_have_value("half a thought")
    shopper["token"] = None
    page.evaluate("SupportChat.refresh()")
    expect(chat.locator("#welcome")).to_be_visible()
    expect(chat.locator("#composer textarea")).to_have_value("")


def test_a_visitors_chat_is_not_left_to_the_next_user(shop):
    shopper = {"token": None}
    page, chat = shop(shopper)
    open_chat(page)
    chat.get_by_role("button", name="Talk to a person").click()
    chat.get_by_label("E-mail address").fill("first@example.com")
    chat.get_by_label("E-mail address").press("Enter")
    expect(chat.locator(".card.contact .settled")).to_be_focused()
    chat.get_by_role("button", name="End chat").click()
    expect(chat.locator("#welcome")).to_be_visible()
    assert page.evaluate("localStorage.getItem('support-chat:visitor')") is None
    say(chat, "Where is Z9999?")
    expect(chat.locator(".card.sign_in")).to_be_visible()

    page.clock.set_system_time(datetime.now(UTC) + timedelta(minutes=61))
    shopper["token"] = token("demo-emma", secret=SECRET)
    page.reload()

    expect(chat.locator("#welcome .visitors-chat")).to_be_visible()
    expect(chat.get_by_text("Z9999")).to_have_count(0)


def test_a_failed_token_call_signs_nobody_out(shop):
    shopper = {"token": token("demo-emma", secret=SECRET)}
    page, chat = shop(shopper)
    open_chat(page)
    shopper["down"] = True
    page.route("**/messages", lambda route: route.fulfill(status=401, json={"detail": "Expired"}), times=1)
    say(chat, "Show my recent orders")
    expect(chat.locator("#problem")).to_contain_text("could not be reached")

    page.reload()
    expect(chat.locator("#connection")).to_contain_text("could not be reached")
    shopper["down"] = False
    chat.get_by_role("button", name="Try again").click()

    expect(chat.locator("#composer textarea")).to_have_value("Show my recent orders")


def test_a_closed_widget_shows_staffs_answer_on_a_later_page(shop, site):
    page, chat = shop()
    expect(launcher(page)).to_be_visible()
    expect(page.locator("iframe")).to_have_count(0)
    open_chat(page)
    chat.get_by_role("button", name="Talk to a person").click()
    chat.get_by_label("E-mail address").fill("someone@example.com")
    chat.get_by_role("button", name="Save").click()
    expect(chat.locator(".card.contact .settled")).to_be_visible()
    chat.locator("#close").click()
    expect(page.locator(".panel")).to_be_hidden()
    page.goto(f"{page.url}basket")

    site.manage(
        "shell",
        "-c",
        "Conversation.objects.get(contact_email='someone@example.com').add_turn(author='staff', text='Here I am')",
    )

    expect(page.locator(".badge")).to_have_text("1")
    page.reload()
    expect(page.locator(".badge")).to_have_text("1")
    launcher(page).click()
    expect(chat.get_by_text("Here I am")).to_be_visible()
    expect(page.locator(".badge")).to_be_hidden()


def test_the_widget_outlives_the_body_fills_a_phone_on_its_side_and_returns_focus(shop):
    page, chat = shop(viewport={"width": 780, "height": 360})
    page.get_by_role("button", name="Help").click()
    expect(chat.locator("#welcome")).to_be_visible()
    assert chat.locator("#scroller").bounding_box()["height"] > 220
    chat.locator("#close").click()
    expect(page.get_by_role("button", name="Help")).to_be_focused()

    page.evaluate("document.body.replaceWith(document.createElement('body'))")

    expect(launcher(page)).to_be_visible()


def test_a_frame_that_fails_to_load_can_be_closed_and_tried_again(shop):
    page, chat = shop(viewport=PHONE)
    page.route("**/embed?*", lambda route: route.abort(), times=2)
    launcher(page).click()
    expect(page.get_by_text("could not be opened")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    launcher(page).click()

    page.get_by_role("button", name="Try again").click()

    expect(chat.locator("#welcome")).to_be_visible()


def test_a_visitor_who_was_pruned_starts_afresh(visit, site):
    page = visit(site, None)
    page.goto(f"{site.url}/help")
    page.evaluate("""localStorage['support-chat:visitor'] = '"gone"'""")
    page.goto(site.url)
    expect(page.locator("#welcome")).to_be_visible()
    page.wait_for_function("() => !localStorage['support-chat:visitor']")


def test_a_conversation_and_its_link_survive_the_sign_in_page(visit, site):
    page = visit(site, None)
    page.goto(site.url)
    say(page, "Where is A2024?")
    expect(page.locator(".card.sign_in")).to_be_visible()
    page.reload()
    page.get_by_role("link", name="Sign in").click()
    page.click("button[value=demo-lin]")
    expect(page.locator(".card.parcel")).to_be_visible()
    link = page.url
    page.locator("#new-conversation").click()
    say(page, "Something newer")
    expect(page.locator("#log .assistant").first).to_be_visible()
    page.go_back()
    expect(page.locator("#chat")).to_be_visible()

    other = visit(site, None)
    other.goto(link)
    other.click("button[value=demo-lin]")

    expect(other.locator(".card.parcel")).to_be_visible()
    assert other.url == link


def test_a_change_of_user_shows_the_new_user_and_no_error(visit, site):
    page = visit(site)
    csrf = page.locator("#chat").get_attribute("data-csrf")
    form = {"username": "demo-emma", "csrfmiddlewaretoken": csrf}
    page.request.post(f"{site.url}/demo/sign-in", form=form)

    say(page, "Meant for the first account")

    expect(page.locator(".who")).to_contain_text("Emma")
    expect(page.locator("#composer textarea")).to_have_value("")
    other = page.context.new_page()
    other.goto(site.url)
    other.locator("#welcome:visible, #log .turn").first.wait_for()
    other.get_by_role("button", name="Sign out").click()
    expect(other).to_have_url(f"{site.url}/sign-in")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_a_slow_token_call_keeps_nobody_waiting_and_counts_when_it_comes(shop):
    page, chat = shop({"token": None})
    page.clock.install()
    page.evaluate("() => { const slow = new Promise((resolve) => (answer = resolve)); getToken = () => slow }")
    launcher(page).click()
    expect(chat.locator("#connection")).to_have_text("Connecting…")
    page.clock.fast_forward(11_000)
    expect(chat.locator("#welcome")).to_be_visible()
    say(chat, "Where is A2024?")
    expect(chat.locator(".card.sign_in")).to_be_visible()

    page.evaluate("token => answer(token)", token("demo-lin", secret=SECRET))

    expect(chat.locator(".card.parcel")).to_be_visible()


def test_with_visitors_off_the_widget_asks_for_the_shops_sign_in(visit):
    with Demo(SUPPORT_VISITORS="0") as site:
        page = visit(site, None)
        page.goto(f"{site.url}/demo/shop")
        launcher(page).click()
        chat = page.frame_locator("iframe")
        expect(chat.get_by_text("Sign in to the shop")).to_be_visible()

        page.get_by_label("Customer").select_option("demo-lin")

        expect(chat.locator("#welcome")).to_be_visible()
