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


REFUNDS = """
from django.utils import timezone
from orders.models import Order, ShopWrite
from orders.terms import Method, Movement, Terms
order = Order.objects.get(number="L100")
for status, amount in (("in_doubt", "43.59"), ("pending", "12.00")):
    movement = Movement(kind="refund", amount=amount, method=Method())
    terms = Terms(change="refund", order_number=order.number, currency=order.currency, movements=[movement])
    ShopWrite.objects.create(
        customer=order.customer, order=order, change="refund", terms=terms.model_dump(mode="json"), amount=amount,
        status=status, tries=1, first_tried_at=timezone.now(), reason="The operation timed out.",
    )
"""


def test_a_refund_in_doubt_is_decided_only_after_a_look_at_the_gateway(visit, tmp_path):
    with Demo(PYTHONPATH=str(ROOT), SUPPORT_PLUGINS="tests.browser.slow_shop", SLOW_SHOP_GATE=str(tmp_path)) as site:
        site.manage("sync_shop")
        site.manage("shell", "-c", REFUNDS)
        desk = visit(site, "demo-admin", viewport=PHONE)
        desk.goto(f"{site.url}/admin/requests/")
        expect(desk.get_by_role("heading", name="Sent, and not paid yet")).to_be_visible()
        paid = desk.get_by_role("button", name="It was paid")
        paid.click()
        desk.get_by_label("I have looked at this payment in the gateway").check()
        paid.click()
        expect(desk.get_by_text("No refund or request is waiting.")).to_be_visible()
