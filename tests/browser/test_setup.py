"""From the link that `serve` prints to the last step, on the production commands."""

import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx2
from playwright.sync_api import expect

from tests.services import wait_for
from tests.stack import Stack
from tests.standin import Step


def printed_link(stack):
    return wait_for(lambda: re.search(r"http\S+/admin/password/\S+", (stack.folder / "web.log").read_text()))[0]


def test_a_new_owner_sets_the_shop_up(browser, model):
    with Stack(SUPPORT_PRIVATE_NETWORKS="127.0.0.1", SUPPORT_IDENTITY_SECRET="") as stack:
        stack.start_worker()
        stack.start_web()
        page = stack.enter_context(browser.new_context(timezone_id="Europe/Dublin")).new_page()
        page.goto(printed_link(stack))
        page.get_by_label("E-mail address").fill("olga@shop.example")
        page.get_by_label("Password", exact=True).fill("a long teapot")
        page.get_by_label("Password confirmation").fill("a long teapot")
        page.get_by_role("button", name="Make the account").click()

        expect(page.get_by_label("Time zone")).to_have_value("Europe/Dublin")
        page.get_by_label("Shop name").fill("Teapots")
        page.get_by_role("button", name="Save and continue").click()

        model.will(Step(fault=401))
        page.get_by_role("link", name="Ollama").click()
        page.get_by_label("Address", exact=True).fill(f"{model.url}/v1")
        page.get_by_label("Model", exact=True).fill("qwen3")
        page.get_by_role("button", name="Save and test").click()
        expect(page.locator("#outcome")).to_contain_text("The service refuses the key")
        page.get_by_label("API key").fill("the-right-key")
        page.get_by_role("button", name="Save and test").click()
        expect(page.locator("#outcome")).to_contain_text("qwen3 answers")
        assert model.last_headers["Authorization"] == "Bearer the-right-key"

        page.get_by_role("link", name="The chat on your site").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the plug-in").click()
        preset = zipfile.ZipFile(download.value.path()).read("support-bot/preset.php").decode()
        assert f"'http://127.0.0.1:{stack.port}'" in preset
        page.get_by_role("link", name="Skip for now").click()
        expect(page.locator(".summary-row", has_text="E-mail")).to_contain_text("To do")
        page.locator(".ways-on").get_by_role("link", name="Teach").click()
        expect(page).to_have_url(re.compile("/admin/teach/$"))


def test_of_several_who_use_the_link_at_once_one_becomes_the_owner():
    together = threading.Barrier(6)

    def claim(number):
        with httpx2.Client(trust_env=False, timeout=60) as client:
            client.get(link)
            form = dict.fromkeys(("password1", "password2"), "a long teapot") | {
                "csrfmiddlewaretoken": client.cookies["csrftoken"],
                "email": f"owner{number}@shop.example",
                "SUPPORT_PUBLIC_URL": f"http://127.0.0.1:{stack.port}",
            }
            together.wait()
            return client.post(link, data=form).status_code

    with Stack() as stack, ThreadPoolExecutor(together.parties) as pool:
        stack.start_web()
        link = printed_link(stack)
        assert list(pool.map(claim, range(together.parties))).count(302) == 1
        assert stack.sql("SELECT count(*) FROM auth_user") == [(1,)]


def test_the_demo_shows_the_steps_and_keeps_its_test_message(visit, basic_demo):
    page = visit(basic_demo, "demo-owner")
    page.goto(f"{basic_demo.url}/admin/setup/mail/")
    page.get_by_role("button", name="Test it now").click()
    expect(page.locator("#outcome")).to_contain_text("A test message is on its way")
    assert len(list((basic_demo.folder / "demo-mail").glob("*.eml"))) >= 1
