"""The set-up's steps for orders and help pages."""

import re
from datetime import timedelta
from ipaddress import ip_network
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from config import celery_app
from orders.models import Customer, Order
from orders.shops.sync import sync_if_due
from support_bot import tasks
from support_bot.models import Article, ShopAuthorisation, Sitemap, SourceImport
from support_bot.owner.configuring import configure
from tests.documents import pdf
from tests.helpers import Staff
from tests.shops.shopify import Shopify
from tests.shops.woocommerce import KEY, SECRET, WooShop
from tests.support_bot.help.test_web_pages import a_day_passes, site  # noqa: F401
from tests.support_bot.owner.setting_up import run_probes

ORDERS, HELP, CALLBACK = "/admin/setup/orders/", "/admin/setup/help/", "/api/v1/shops/woocommerce/keys"
WOO, SHOPIFY, SHEET = (f"{ORDERS}?way={way}" for way in ("woocommerce", "shopify", "spreadsheet"))
PLAIN = "order_number,email,status,currency,total,placed_at,item\n1,a@example.com,paid,USD,5,2026-03-04,Mug\n"


@pytest.fixture
def owner(configurable, settings, tmp_path):
    settings.MEDIA_ROOT, settings.SUPPORT_PRIVATE_NETWORKS = tmp_path, [ip_network("127.0.0.1")]
    configure({"SUPPORT_PUBLIC_URL": "https://help.example"})
    yield Staff("olga", "Owner")
    celery_app.control.purge()


@pytest.fixture
def woo():
    with WooShop() as shop:
        shop.place(1)
        yield shop


def post(owner, path, **fields):
    """The page, once the worker has done what it was asked to."""
    response = owner.client.post(path, fields)
    if response.status_code != 302:
        return response.text
    for job in SourceImport.objects.all():
        tasks.run_source_import(str(job.pk), "en")
    run_probes()
    return owner.client.get(response.url).text


def begin(owner, url):
    response = owner.client.post(WOO, {"action": "authorise", "url": url})
    address = urlsplit(response["Refresh"].partition("url=")[2])
    assert address.path == "/wc-auth/v1/authorize"
    return dict(parse_qsl(address.query))


def call_back(state, **others):
    keys = {"key_id": 1, "user_id": state, "consumer_key": KEY, "consumer_secret": SECRET} | others
    return Client(enforce_csrf_checks=True).post(CALLBACK, keys, "application/json").status_code


def test_woocommerce_sends_its_keys_and_is_then_tested_hooked_and_read(owner, woo, settings):
    asked = begin(owner, woo.url)
    assert asked["callback_url"] == f"https://help.example{CALLBACK}" and not settings.WOOCOMMERCE_URL
    assert call_back(asked["user_id"], url="https://elsewhere.example") == 200
    assert woo.url == settings.WOOCOMMERCE_URL and not woo.requests
    owner.client.get(f"{asked['return_url']}&success=1&user_id={asked['user_id']}")
    run_probes()
    page = owner.client.get(ORDERS).text
    assert "webhooks are active" in page and "data-waiting" in page and SECRET not in page
    assert {hook["secret"] for hook in woo.webhooks.values()} == {settings.WOOCOMMERCE_WEBHOOK_SECRET}
    sync_if_due()
    assert "Up to date. Orders: 1." in owner.client.get(ORDERS).text
    assert "Disconnect WooCommerce first" in post(owner, SHOPIFY)
    post(owner, WOO, action="disconnect")
    assert not (settings.WOOCOMMERCE_URL or settings.WOOCOMMERCE_KEY) and Order.objects.exists()


def test_a_state_works_once_for_a_while_and_only_while_its_owner_is_one(owner, woo, settings):
    state = begin(owner, woo.url)["user_id"]
    assert (call_back("0" * 64), call_back(state, consumer_key=None)) == (403, 400)
    ShopAuthorisation.objects.update(created_at=timezone.now() - timedelta(minutes=31))
    assert call_back(state) == 403
    assert "did not arrive" in owner.client.get(f"{WOO}&success=1&user_id={state}", follow=True).text
    state = begin(owner, woo.url)["user_id"]
    assert (call_back(state), call_back(state, consumer_key="ck_other")) == (200, 403)
    state = begin(owner, woo.url)["user_id"]
    owner.user.groups.clear()
    assert call_back(state, consumer_key="ck_other") == 403 and settings.WOOCOMMERCE_KEY == KEY


def test_typed_keys_are_tested_in_plain_words(owner, woo):
    typed = {"action": "credentials", "WOOCOMMERCE_URL": woo.url, "WOOCOMMERCE_KEY": KEY}
    assert "This field is required" in post(owner, WOO, **typed)
    page = post(owner, WOO, **typed, WOOCOMMERCE_SECRET="wrong")
    assert "Check the site&#x27;s address, the key and its secret" in page
    woo.may_write = False
    assert "Read/Write permission in WooCommerce" in post(owner, WOO, **typed, WOOCOMMERCE_SECRET=SECRET)


def test_shopify_is_told_which_scopes_it_lacks(owner, settings):
    with Shopify() as shop:
        settings.SHOPIFY_URL = shop.url
        shop.scopes -= {"write_returns", "read_shipping"}
        typed = {"action": "credentials", "SHOPIFY_CLIENT_ID": shop.CLIENT_ID, "SHOPIFY_CLIENT_SECRET": shop.SECRET}
        assert "own name at Shopify" in post(owner, SHOPIFY, **typed, SHOPIFY_SHOP="www.flasks.example")
        page = post(owner, SHOPIFY, **typed, SHOPIFY_SHOP=shop.DOMAIN)
    assert "lacks these scopes: write_returns." in page and "lacks the read_shipping scope" in page


def upload(owner, content, name="orders.csv"):
    return post(owner, SHEET, action="upload", uploads=SimpleUploadedFile(name, content))


def press(owner, action, **fields):
    return post(owner, SHEET, action=action, job=SourceImport.objects.get().pk, **fields)


def test_a_spreadsheet_asks_what_it_leaves_open_and_is_stored_only_once_confirmed(owner, tmp_path):
    sheet = "order_number,email,status,total,placed_at,item\n1,a@example.com,Packed,5,03/04/2026,保温杯\n"
    page = upload(owner, (sheet + "2,b@example.com,,6,03/04/2026,Mug\n").encode("gbk"))
    answers = {"encoding": "gb18030", "meaning": "shipped", "currency": "eur", "dates": "dmy", "status": "paid"}
    while answers:
        assert not re.search(r"--[a-z]", page)
        page = press(owner, "answer", answer=answers.pop(SourceImport.objects.get().outcome["details"]["topic"]))
    assert all(text in page for text in ("Orders: 2 new", "April 3, 2026", "保温杯", "€5.00"))
    assert not (Order.objects.exists() or Customer.objects.exists())
    assert "The orders are imported" in press(owner, "confirm")
    assert dict(Order.objects.values_list("number", "status")) == {"1": "shipped", "2": "paid"}
    assert not list(tmp_path.rglob("imports/*"))


def test_only_the_file_that_was_previewed_can_be_confirmed(owner, tmp_path):
    upload(owner, PLAIN.encode())
    seen = SourceImport.objects.get().pk
    upload(owner, PLAIN.replace("Mug", "Pan").encode())
    assert "out of date" in post(owner, SHEET, action="confirm", job=seen)
    SourceImport.objects.update(asked_at=timezone.now() - timedelta(hours=25))
    tasks.tidy()
    assert not (Order.objects.exists() or SourceImport.objects.exists() or list(tmp_path.rglob("imports/*")))


def test_a_bad_spreadsheet_names_its_cell_and_cannot_be_confirmed(owner):
    assert "orders.csv: row 2, column &#x27;total&#x27;" in upload(owner, PLAIN.replace(",5,", ",five,").encode())
    press(owner, "confirm")
    assert not SourceImport.objects.get().is_confirmed


def test_uploaded_help_files_are_added_and_each_skipped_one_is_named(owner):
    files = {"terms.pdf": pdf("We wrap gifts."), "<b>.png": b"x", "empty.md": b"", "terms.txt": b"Again."}
    page = post(owner, HELP, action="upload", uploads=[SimpleUploadedFile(*file) for file in files.items()])
    assert "1 new" in page and Article.objects.get().slug == "terms"
    assert all(text in page for text in ("&lt;b&gt;.png: Only PDF", "empty.md: ", "terms.txt: It has the same name"))


def test_an_upload_keeps_an_article_that_staff_wrote(owner):
    Article.objects.create(slug="terms", title="Terms", body="Ours.")
    page = post(owner, HELP, action="upload", uploads=[SimpleUploadedFile("terms.txt", b"The file's.")])
    assert "terms.txt: The edits made in admin were kept" in page and Article.objects.get().body == "Ours."


def test_a_home_page_leads_to_its_sitemap_which_is_followed_until_it_is_forgotten(owner, site):
    sitemap = site.sitemap("/map.xml", [site.page("/faq"), f"{site.url}/faq-gone", site.page("/lamp")])
    assert "give each page" in post(owner, HELP, action="read", addresses=site.url)
    site.put("/robots.txt", f"Sitemap: {sitemap}", "text/plain")
    page = post(owner, HELP, action="read", addresses=site.url, only="faq, returns")
    assert "1 new" in page and "/faq-gone: The site answered with status 404" in page
    post(owner, HELP, forget=Sitemap.objects.get(url=sitemap).pk)
    assert not Sitemap.objects.exists()


def test_a_typed_address_stays_out_of_the_servers_network_at_every_reading(owner, site, settings):
    sitemap = site.sitemap("/map.xml", [site.page("/faq")])
    post(owner, HELP, action="read", addresses=sitemap)
    settings.SUPPORT_PRIVATE_NETWORKS, site.asked = [], []
    assert "own network" in post(owner, HELP, action="read", addresses=sitemap)
    assert "own network" in post(owner, WOO, action="authorise", url=site.url)
    a_day_passes()
    assert "own network" in Article.objects.get().read_error and "own network" in Sitemap.objects.get().failures[0]
    assert not site.asked
