"""Two people use one browser, or one person comes back to it. Nobody gets the other's words, or loses their own."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import say
from tests.browser.test_attachments import expect_pictures, pick
from tests.browser.test_visitors import SECRET, ask_for_code, launcher, open_chat, servers, shop, site, type_code
from tests.helpers import token
from tests.support_bot.chat.test_attachments import picture

__all__ = ["servers", "shop", "site"]  # Fixtures.
WORDS = "Where is Z5550199?"


def box(chat):
    return chat.locator("#composer textarea")


def write_as_visitor(chat, address=""):
    say(chat, WORDS)
    expect(chat.locator(".card.sign_in")).to_be_visible()
    if address:
        chat.get_by_role("button", name="Talk to a person").click()
        chat.locator(".card.contact").get_by_label("E-mail address").fill(address)
        chat.get_by_role("button", name="Save").click()
        expect(chat.locator(".card.contact .settled")).to_contain_text(address)


def visitors_page(visit, site):
    page = visit(site, None)
    page.goto(site.url)
    expect(page.locator("#welcome")).to_be_visible()
    return page


def new_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url.partition("#")[0])
    return tab


def sign_in(page, site, username):
    page.goto(f"{site.url}/sign-in")
    page.click(f"button[value={username}]")
    expect(page.locator("#new-conversation")).to_be_enabled()


def expect_left_behind(chat):
    expect(chat.locator("#sidebar .visitors-chat")).not_to_have_attribute("hidden", "")
    expect(chat.get_by_text(WORDS)).to_have_count(0)


def start_a_message(chat):
    box(chat).fill("It came like this")
    pick(chat, "dent.png", picture())
    expect(chat.locator("#tray li")).to_have_count(1)
    expect(chat.locator("#tray progress")).to_have_count(0)


def expect_the_message_to_go_whole(chat):
    expect(box(chat)).to_have_value("It came like this")
    expect_pictures(chat.locator("#tray img"), 1)
    box(chat).press("Enter")
    expect_pictures(chat.locator(".customer", has_text="It came like this").last.locator("img"), 1)
    expect(chat.locator("#tray li")).to_have_count(0)


def expect_an_empty_composer(chat):
    chat.locator("#welcome:visible, #log .turn").first.wait_for()
    expect(box(chat)).to_have_value("")
    expect(chat.locator("#tray li")).to_have_count(0)


def test_a_chat_from_a_closed_tab_stays_the_visitors_and_opens_after_signing_out(visit, site):
    first = visitors_page(visit, site)
    write_as_visitor(first)
    page = new_tab(first)
    first.close()

    sign_in(page, site, "demo-emma")

    expect_left_behind(page)
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Chat without signing in").click()
    expect(page.get_by_role("log")).to_contain_text(WORDS)


def test_an_open_tab_gives_nothing_to_someone_who_signs_in_from_another(visit, site):
    first = visitors_page(visit, site)
    write_as_visitor(first)
    box(first).fill("My phone is")

    sign_in(new_tab(first), site, "demo-emma")

    expect(first.locator(".who")).to_contain_text("Emma")
    expect_left_behind(first)
    expect(box(first)).to_have_value("")


@pytest.mark.parametrize("address", ["", "kim@example.com"], ids=["from another tab", "with another address"])
def test_a_code_typed_into_someone_elses_chat_signs_in_without_it(visit, site, address):
    page = visitors_page(visit, site)
    write_as_visitor(page, address)
    if not address:
        page = new_tab(page)
    box(page).fill("My phone is")

    type_code(page, ask_for_code(site, page.locator(".card.sign_in"), "omar@example.com"))

    expect(page.get_by_text("Signed in as Omar Haddad")).to_be_visible()
    expect_left_behind(page)
    expect(box(page)).to_have_value("")
    page.get_by_role("button", name="Sign out").click()
    expect(box(page)).to_have_value("My phone is")
    page.get_by_role("button", name="End chat").click()
    expect(box(page)).to_have_value("")


def test_a_chat_waits_for_the_account_whose_address_it_left(shop):
    shopper = {"token": None}
    first, chat = shop(shopper)
    open_chat(first)
    write_as_visitor(chat, "omar@example.com")
    shopper["token"] = token("demo-emma", secret=SECRET)
    first.reload()
    expect_left_behind(chat)

    shopper["token"] = token("new", secret=SECRET, email="omar@example.com", email_verified=True)
    first.clock.set_system_time(datetime.now(UTC) + timedelta(days=1))
    page = new_tab(first)
    first.close()
    launcher(page).click()

    expect(page.frame_locator("iframe").get_by_role("log")).to_contain_text(WORDS)
    page.wait_for_function("() => !localStorage['support-chat:visitor']")


def test_a_visitor_sees_and_corrects_the_address_that_they_left(visit, site):
    first = visitors_page(visit, site)
    write_as_visitor(first, "kim@exmaple.com")
    page = new_tab(first)
    card = page.locator(".card.contact")
    expect(card).to_contain_text("kim@exmaple.com")

    card.get_by_role("button", name="Change the address").click()
    expect(card.get_by_label("E-mail address")).to_have_value("kim@exmaple.com")
    card.get_by_label("E-mail address").fill("kim@example.org")
    card.get_by_role("button", name="Save").click()

    expect(card.locator(".settled")).to_contain_text("kim@example.org")
    page.reload()
    expect(card.locator(".settled")).to_contain_text("kim@example.org")


def test_text_and_a_photo_outlast_a_new_page_and_follow_their_writer_into_an_account(shop):
    shopper = {"token": None}
    page, chat = shop(shopper)
    open_chat(page)
    start_a_message(chat)
    page.wait_for_function("() => sessionStorage['support-chat:draft'].includes('content_type')")

    shopper["token"] = token("demo-lin", secret=SECRET)
    page.goto(f"{page.url}account")

    expect_the_message_to_go_whole(chat)


def test_text_and_a_photo_come_along_to_another_conversation(visit, site):
    page = visit(site)
    start_a_message(page)
    page.locator("#new-conversation").click()
    expect_the_message_to_go_whole(page)


def test_an_upload_that_a_new_page_cuts_short_is_named(visit, site):
    page = visit(site)
    held = []
    page.route("**/attachments", lambda route: held.append(route))
    with page.expect_request("**/attachments"):
        pick(page, "dent.png", picture())
    page.reload()
    held[0].abort()
    expect(page.locator("#problem")).to_have_text("dent.png was not added. You left before it was uploaded.")


def test_what_was_unsent_when_a_session_ended_is_there_for_the_same_customer(visit, site):
    page = visit(site)
    start_a_message(page)
    page.context.clear_cookies(name="sessionid")

    box(page).press("Enter")

    expect(page).to_have_title("Sign in · Juniper Home")
    page.goto(site.url)
    expect_an_empty_composer(page)
    sign_in(page, site, "demo-lin")
    expect_the_message_to_go_whole(page)


def test_what_was_unsent_when_a_codes_time_ran_out_is_there_after_a_new_code(visit, site):
    def sign_in_by_code():
        say(page, "Show my recent orders")
        type_code(page, ask_for_code(site, page, "omar@example.com"))
        expect(page.get_by_text("Signed in as Omar Haddad")).to_be_visible()

    page = visit(site, None)
    page.clock.install()
    page.goto(site.url)
    sign_in_by_code()
    start_a_message(page)

    page.clock.fast_forward("02:00:01")

    expect(page.locator("#welcome")).to_be_visible()
    expect_an_empty_composer(page)
    sign_in_by_code()
    expect_the_message_to_go_whole(page)


def test_another_customers_sign_in_deletes_what_was_unsent(visit, site):
    page = visit(site)
    start_a_message(page)
    page.context.clear_cookies(name="sessionid")

    sign_in(page, site, "demo-emma")

    expect_an_empty_composer(page)
    assert "came like" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_signing_out_deletes_what_was_unsent_in_a_tab_that_is_on_another_page(visit, site):
    page = visit(site)
    start_a_message(page)
    other = new_tab(page)
    page.goto(f"{site.url}/help")
    other.locator("#welcome:visible, #log .turn").first.wait_for()
    other.get_by_role("button", name="Sign out").click()
    expect(other).to_have_url(f"{site.url}/sign-in")

    sign_in(page, site, "demo-lin")

    expect_an_empty_composer(page)


def staff_with_unsent_text(visit, site):
    customer, staff = visit(site), visit(site, "demo-admin")
    say(customer, "Hello")
    expect(customer.locator("#log .assistant").first).to_be_visible()
    staff.goto(f"{site.url}/admin/ask/")
    expect(staff.locator("#new-conversation")).to_be_enabled()
    box(staff).fill("A secret question")
    staff.reload()
    expect(box(staff)).to_have_value("A secret question")
    staff.goto(f"{site.url}/admin/inbox/?open={customer.url.partition('#')[2]}")
    expect(staff.locator("#entries")).to_contain_text("Hello")
    staff.get_by_label("Your message").fill("A secret reply")
    pick(staff, "secret.png", picture())
    staff.wait_for_function("() => JSON.stringify(localStorage).includes('content_type')")
    return staff


def expect_no_secret(page):
    page.wait_for_function("() => !JSON.stringify([localStorage, sessionStorage]).includes('secret')")


@pytest.mark.parametrize(("path", "button"), [("/admin/", "Log out"), ("/", "Sign out")])
def test_staff_who_sign_out_leave_nothing_in_any_tab(visit, site, path, button):
    inbox = staff_with_unsent_text(visit, site)
    other = inbox.context.new_page()
    other.goto(site.url + path)

    other.get_by_role("button", name=button).click()

    for tab in (other, inbox):
        expect(tab).to_have_url(f"{site.url}/sign-in")
        expect_no_secret(tab)


def test_a_colleagues_sign_in_deletes_the_unsent_text_of_a_session_that_ran_out(visit, site):
    staff = staff_with_unsent_text(visit, site)
    staff.context.clear_cookies(name="sessionid")
    staff.goto(f"{site.url}/sign-in")
    staff.click("button[value=demo-agent]")
    expect_no_secret(staff)
