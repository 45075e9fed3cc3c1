import json

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, say
from tests.standin import Step


def test_an_owner_teaches_publishes_sees_it_used_and_goes_back(visit, demo, model):
    owner = visit(demo, "demo-owner")
    owner.get_by_role("link", name="Teach", exact=True).click()
    owner.get_by_label("always keep in mind").fill("Your name is Wren.")
    owner.get_by_role("button", name="Save to the draft").click()
    owner.get_by_role("link", name="Procedures").click()
    owner.get_by_role("button", name="Add bulk-order").click()
    owner.get_by_role("link", name="Review and publish").click()
    expect(owner.locator("ins").first).to_have_text("Your name is Wren.")
    owner.get_by_role("button", name="Publish").click()
    expect(owner.locator("#versions li").first).to_contain_text("Version 3")

    model.will(Step(calls=[("read_procedure", {"name": "bulk-order"})]), Step("How many would you like?"))
    customer = visit(demo, "demo-emma")
    say(customer, "I need mugs for a whole office.")
    expect(customer.locator("#log")).to_contain_text("How many would you like?")
    assert "Your name is Wren." in json.dumps(model.requests[-1]["system"])

    owner.goto(f"{demo.url}/admin/support_bot/conversation/")
    owner.get_by_role("link", name="I need mugs").click()
    expect(owner.get_by_text("Version 3 · Procedures read: bulk-order")).to_be_visible()

    owner.goto(f"{demo.url}/admin/teach/versions/2/")
    owner.get_by_role("button", name="Restore this version").click()
    expect(owner.locator("#versions li").first).to_contain_text("Restores version 2")


def test_a_staff_answer_becomes_a_help_article_on_a_phone(visit, demo):
    owner = visit(demo, "demo-owner", viewport=PHONE)
    owner.goto(f"{demo.url}/admin/teach/suggestions/")
    wrapping = owner.locator(".suggested", has_text="gift wrapping")
    expect(wrapping).to_contain_text("Times asked: 2")
    wrapping.get_by_role("link", name="Write an article").click()
    owner.get_by_label("Title").fill("Gift wrapping")
    owner.get_by_role("button", name="Approve").click()
    expect(wrapping).to_have_count(0)
    owner.goto(f"{demo.url}/help?q=wrapping")
    expect(owner.get_by_text("plain paper")).to_be_visible()
