from pathlib import Path

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, Demo, say

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_plugins_change_has_a_button_and_a_form(visit):
    with Demo(PYTHONPATH=str(EXAMPLES), SUPPORT_PLUGINS="shop_extras") as site:
        page = visit(site, viewport=PHONE)
        say(page, "Show me order A2031")
        page.get_by_role("button", name="Add a gift note").click()
        form = page.get_by_role("form", name="Add a gift note")
        form.get_by_label("Message").fill("Enjoy!")
        form.get_by_label("Card design").select_option("Birthday")
        form.get_by_label("Leave prices off").uncheck()
        page.get_by_role("button", name="Review the change").click()
        expect(page.locator(".proposal dd")).to_contain_text(["Enjoy!", "Birthday", "No"])
        page.get_by_role("button", name="Confirm").click()
        expect(page.get_by_role("log")).to_contain_text("A gift note goes with order A2031.")
