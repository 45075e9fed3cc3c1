import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, Demo, say

PICTURE = "https://pictures.example/kettle.svg"
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4.5" cy="4.5" r="3" fill="teal"/></svg>'


@pytest.fixture(scope="module")
def site(scripted_server):
    model = {"ANTHROPIC_API_KEY": "stand-in", "ANTHROPIC_BASE_URL": scripted_server.url}
    with Demo(SUPPORT_IMAGE_HOSTS="pictures.example", **model) as running:
        kettle = next(p for p in json.loads(running.manage("export_orders"))["products"] if p["id"] == "kettle")
        file = running.folder / "kettle.json"
        file.write_text(json.dumps({"products": [kettle | {"image_url": PICTURE, "url": "https://shop.example/k"}]}))
        running.manage("import_orders", str(file))
        yield running


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_an_order_shows_its_bill_and_a_product_its_picture(visit, site, model, viewport):
    page, requests = visit(site, "demo-emma", viewport=viewport), []
    page.route(PICTURE, lambda r: requests.append(r.request) or r.fulfill(body=SQUARE, content_type="image/svg+xml"))
    model.will_call("get_order", order_number="E5064")
    say(page, "What did I pay for E5064?")
    for words in ("2 × $62.00", "Discount-$34.40", "Tax$11.01", "Total$148.61"):
        expect(page.locator(".card.order")).to_contain_text(words)
    expect(page.locator("#log .assistant .bubble")).to_have_count(1)

    model.will_call("search_products", query="gooseneck")
    say(page, "Do you sell a gooseneck?")
    expect(page.locator(".product img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.get_by_role("link", name="View in the shop")).to_have_attribute("href", "https://shop.example/k")
    assert "referer" not in requests[0].all_headers()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_address_form_requires_what_the_country_does(visit, site, model):
    page = visit(site, "demo-emma")
    model.will_call("get_order", order_number="E5110")
    say(page, "Show me E5110")
    page.get_by_role("button", name="Change address").click()
    required = page.locator(".change-form label:has(input:required)")
    expect(required).to_have_text(["Province or state", "City", "Postal code", "Street and number"])
    page.get_by_label("Country").select_option("SG")
    expect(required).to_have_text(["Postal code", "Street and number"])
