from base64 import b32decode

from django_otp.oath import totp
from playwright.sync_api import expect

from tests.browser.conftest import PHONE

PASSWORD = "a long and unusual phrase 71"


def sign_in(page):
    page.get_by_label("E-mail address or user name").fill("Ann@Shop.example")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_an_agent_joins_turns_on_two_steps_and_is_deactivated(visit, basic_demo):
    boss, ann = visit(basic_demo, "demo-admin"), visit(basic_demo, None, viewport=PHONE)
    boss.goto(f"{basic_demo.url}/admin/team/")
    boss.get_by_label("E-mail address").fill("ann@shop.example")
    boss.get_by_role("button", name="Invite", exact=True).click()
    row = boss.locator(".members > li", has_text="ann@shop.example")
    expect(row).to_contain_text("Invited")

    link = basic_demo.manage("add_staff", "ann@shop.example", "--role", "agent").split()[-1]
    ann.goto(basic_demo.url + link[link.index("/admin/") :])
    for field in ann.locator("[type=password]").all():
        field.fill(PASSWORD)
    ann.get_by_role("button", name="Set password").click()
    sign_in(ann)
    ann.locator(".desk-nav").wait_for()

    ann.goto(f"{basic_demo.url}/admin/two-step/")
    key = b32decode(ann.locator("#key").inner_text().replace(" ", ""))
    ann.get_by_label("Verification code").fill(f"{totp(key):06}")
    ann.get_by_label("Your password").fill(PASSWORD)
    ann.get_by_role("button", name="Turn on").click()
    recovery_code = ann.locator(".codes li").first.inner_text()
    ann.context.clear_cookies()
    ann.reload()
    sign_in(ann)
    ann.get_by_label("Verification code").fill(recovery_code)
    ann.get_by_role("button", name="Sign in").click()
    expect(ann.get_by_text("Recovery codes left: 9")).to_be_visible()

    row.get_by_text("Manage").click()
    row.get_by_role("button", name="Deactivate").click()
    expect(row).to_contain_text("Deactivated")
    ann.reload()
    expect(ann.get_by_role("heading", name="Sign in to the support desk")).to_be_visible()


def test_the_current_tab_is_in_view_on_a_phone(visit, basic_demo):
    page = visit(basic_demo, "demo-owner", viewport=PHONE)
    page.goto(f"{basic_demo.url}/admin/setup/")
    expect(page.locator(".desk-nav [aria-current]")).to_be_in_viewport(ratio=1)
