from pathlib import Path

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, Demo, say

ROOT = Path(__file__).parents[2]


def test_a_cancellation_is_followed_across_a_reload_and_its_refund_is_approved(visit, tmp_path):
    gate = tmp_path / "gate"
    with Demo(PYTHONPATH=str(ROOT), SUPPORT_PLUGINS="tests.browser.slow_shop", SLOW_SHOP_GATE=str(gate)) as site:
        site.manage("sync_shop")
        page = visit(site, viewport=PHONE)
        say(page, "Cancel order L100")
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator(".proposal .status")).to_have_text("Under way")
        page.reload()
        expect(page.locator(".proposal .status")).to_have_text("Under way")
        gate.touch()
        expect(page.get_by_role("log")).to_contain_text("is being reviewed")

        desk = visit(site, "demo-admin")
        desk.get_by_label("Views").get_by_role("link", name="Refunds and requests 1").click()
        desk.get_by_role("button", name="Approve and refund").click()
        expect(page.locator(".proposal")).to_contain_text("Refunded")
