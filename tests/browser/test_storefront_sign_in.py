"""Shopify's snippet on a storefront that plays the app proxy, and an address that has two accounts."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from django.template import Context, Engine
from playwright.sync_api import expect

from tests.browser.conftest import Demo, say
from tests.browser.test_visitors import SECRET, ask_for_code, code_sent_by, open_chat, type_code
from tests.recorder import Handler, Recorder
from tests.shopify_proxy import CLIENT_SECRET, SHOP, forwarded

SNIPPET = Path(__file__).parents[2] / "examples/shopify/support-bot.liquid"
EMAIL = "ada@example.com"
TWO_ACCOUNTS = f"""
from orders.models import Customer, Order
Customer.objects.create(pk="7001", name="Ada Registered", email="{EMAIL}")
guest = Customer.objects.create(pk="{EMAIL}", name="Ada Guest", email="{EMAIL}")
Order.objects.filter(number="A2024").update(customer=guest)
"""


class Storefront(Handler):
    def do_GET(self):
        support = self.server.support_url
        if route := urlsplit(self.path).path.partition("/apps/support-bot")[2]:
            query = forwarded(self.headers.get("Cookie", "").removeprefix("customer="))
            reply = json.loads(httpx2.get(f"{support}/api/v1/shops/shopify{route}", params=query, trust_env=False).text)
        else:
            # The little Liquid that the snippet uses is also Django's template language.
            reply = "<!doctype html>" + Engine().from_string(SNIPPET.read_text()).render(Context({"address": support}))
        self.server.replies[0] = reply
        super().do_GET()


@pytest.fixture(scope="module")
def site():
    with Recorder("") as storefront:
        origin = storefront.url.replace("127.0.0.1", "localhost")
        shopify = {"SHOPIFY_SHOP": SHOP, "SHOPIFY_CLIENT_SECRET": CLIENT_SECRET, "SHOPIFY_URL": storefront.url}
        with Demo(SUPPORT_IDENTITY_SECRET=SECRET, SUPPORT_WIDGET_ORIGINS=origin, **shopify) as demo:
            storefront.RequestHandlerClass, storefront.support_url, demo.storefront = Storefront, demo.url, origin
            demo.manage("shell", "-c", TWO_ACCOUNTS)
            yield demo


def test_the_snippet_follows_who_is_signed_in_to_the_storefront(visit, site):
    page = visit(site, None)
    page.context.add_cookies([{"name": "customer", "value": "7001", "url": site.storefront}])
    page.goto(site.storefront)
    open_chat(page)
    chat = page.frame_locator("iframe")
    say(chat, "Where is A2024?")
    expect(chat.locator("#log .turn")).to_have_count(2)
    expect(chat.locator(".card.sign_in, .card.parcel")).to_have_count(0)
    owners = "from support_bot.models import Conversation as C; print(C.objects.filter(customer='7001').count())"
    assert site.manage("shell", "-v0", "-c", owners).strip() == "1"

    page.context.clear_cookies()
    page.evaluate("SupportChat.refresh()")

    expect(chat.locator("#welcome")).to_be_visible()
    assert page.evaluate("getSupportToken()") is None


def test_the_card_offers_both_accounts_and_answers_from_the_chosen_one(visit, site):
    page = visit(site, None)
    page.goto(site.url)
    say(page, "Where is A2024?")
    type_code(page, ask_for_code(site, page, EMAIL))
    expect(page.get_by_role("button", name="Your account · 0 orders")).to_be_focused()

    page.get_by_role("button", name="Orders placed as a guest · 1 order").click()

    expect(page.locator(".card.parcel")).to_contain_text("YT7700123456")


def test_the_sign_in_page_offers_both_accounts(visit, site):
    page = visit(site, None)
    page.goto(f"{site.url}/sign-in")
    page.get_by_text("Sign in with a code by e-mail").click()
    page.get_by_label("The e-mail address on your orders").fill(EMAIL)
    type_code(page, code_sent_by(site, page.get_by_role("button", name="Send me a code").click))

    page.get_by_role("button", name="Your account").click()

    expect(page.locator("#chat")).to_be_visible()
    assert page.request.get(f"{site.url}/api/v1/me").json()["name"] == "Ada Registered"
