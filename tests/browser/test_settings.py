import re

from playwright.sync_api import expect

from tests.browser.conftest import PHONE


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".messagelist")).to_contain_text("Saved")


def test_an_owner_sets_the_hours_and_generates_a_secret(visit, basic_demo):
    page = visit(basic_demo, "demo-owner", viewport=PHONE)
    page.goto(f"{basic_demo.url}/admin/settings/")
    page.get_by_label("Shop name").fill("Heron Pottery")
    saturday = page.get_by_role("group", name="Saturday")
    saturday.get_by_role("checkbox").check()
    saturday.get_by_label("Closes").fill("12:00")
    saturday.get_by_role("button", name="Add more hours").click()
    saturday.get_by_label("Opens").last.fill("14:00")
    saturday.get_by_label("Closes").last.fill("16:00")
    save(page)
    expect(page.locator("#site-name")).to_have_text("Heron Pottery")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_role("link", name="Record of changes").click()
    expect(page.locator(".setting-changes")).to_contain_text("Sat 09:00-12:00, Sat 14:00-16:00")

    page.get_by_role("link", name="Your own system").click()
    key = page.get_by_label("Key for sending orders in")
    page.locator(".secret", has=key).get_by_role("button", name="Generate").click()
    expect(key).to_have_value(re.compile(r"^\w{32}$"))
    secret = key.input_value()
    save(page)
    assert secret not in page.content()
    expect(key).to_have_attribute("placeholder", "Saved. Leave empty to keep it.")
