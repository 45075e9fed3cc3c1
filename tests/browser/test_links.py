"""The pages that a link in an e-mail or a WeChat message opens."""

from playwright.sync_api import expect

from tests.browser.conftest import PHONE
from tests.browser.test_visitors import code_sent_by, email_of, type_code

PROPOSAL = """
from orders.changes.before_shipping import CancelOrder
from support_bot.channels.links import PROPOSAL_LINK
from support_bot.chat.proposals import propose_by_button
conversation = Conversation.objects.create(customer_id="demo-lin", language="en")
change = CancelOrder(order_number="A2031", reason="Ordered twice")
print(PROPOSAL_LINK.to(propose_by_button(conversation=conversation, change=change).pk))
"""
SIGN_IN = """
from support_bot.channels.links import SIGN_IN_LINK
visitor = Visitor.objects.create()
conversation = Conversation.objects.create(visitor=visitor, language="en", channel="wechat", address="open-7")
print(SIGN_IN_LINK.to(conversation.pk))
"""


def link_from(site, script):
    return site.manage("shell", "-c", script).split()[-1].replace("http://127.0.0.1:8000", site.url)


def test_a_proposal_is_confirmed_from_its_link(visit, basic_demo):
    page = visit(basic_demo, None, viewport=PHONE)
    page.goto(link_from(basic_demo, PROPOSAL))
    expect(page.locator(".card")).to_contain_text("Ordered twice")

    page.get_by_role("button", name="Confirm").click()

    expect(page.get_by_role("status")).to_contain_text("Order A2031 is cancelled.")
    expect(page.get_by_role("button")).to_have_count(0)


def test_a_wechat_user_proves_an_address_and_the_browser_stays_a_strangers(visit, basic_demo):
    page = visit(basic_demo, None, viewport=PHONE)
    page.goto(link_from(basic_demo, SIGN_IN))
    expect(page.locator(".caution")).to_contain_text("The WeChat user to whom we sent this link")
    page.get_by_label("e-mail address").fill(email_of(basic_demo, "demo-lin"))
    code = code_sent_by(basic_demo, page.get_by_role("button", name="Send me a code").click)

    type_code(page, "0")
    expect(page.get_by_role("alert")).to_have_text("That code is wrong or has expired.")
    type_code(page, code)

    expect(page.get_by_role("heading")).to_have_text("Thank you")
    assert [cookie["name"] for cookie in page.context.cookies()] == ["csrftoken"]
