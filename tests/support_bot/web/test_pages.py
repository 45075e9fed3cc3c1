import pytest
from django.test import Client

from support_bot.help.index import save_article
from support_bot.models import Article

pytestmark = pytest.mark.django_db


@pytest.fixture
def articles():
    save_article(Article(title="保修", slug="baoxiu", body="所有电器保修两年。"))
    save_article(Article(title="Returns", slug="returns", body="You can **return** a parcel within 30 days."))


def test_the_chat_asks_for_a_sign_in_only_when_visitors_are_off(client, settings):
    assert client.get("/").status_code == 200
    settings.SUPPORT_VISITORS = False
    assert client.get("/").url == "/sign-in?next=/"
    assert "without signing in" not in client.get("/sign-in").text


@pytest.mark.parametrize(
    ("query", "titles"), [("", ["Returns", "保修"]), ("returning", ["Returns"]), ("保修", ["保修"]), ("zebra", [])]
)
def test_the_help_centre_lists_and_searches(client, articles, query, titles):
    assert [entry.article.title for entry in client.get("/help", {"q": query}).context["entries"]] == titles


@pytest.mark.parametrize(
    ("page", "language", "titles"),
    [
        ("", "en", ["Delivery", "Payment"]),
        ("2", "en", ["Returns", "保修"]),
        ("3", "en", ["发票"]),
        ("1", "zh-hans", ["保修", "发票"]),
        ("2", "zh-hans", ["Delivery", "Payment"]),
        ("1", "de", ["Delivery", "Payment"]),
        ("9" * 30, "zh-hans", ["Returns"]),
        ("two", "en", ["Delivery", "Payment"]),
    ],
)
def test_the_help_centre_is_paged_with_the_readers_language_first(
    client, articles, monkeypatch, page, language, titles
):
    monkeypatch.setattr("support_bot.web.help.PAGE", 2)
    save_article(Article(title="发票", slug="fapiao", body="我们可以开具电子发票。"))
    for title in ("Payment", "Delivery"):
        save_article(Article(title=title, slug=title, body="We will tell you all about it on this page."))
    response = client.get("/help", {"page": page}, headers={"Accept-Language": language})
    assert [entry.article.title for entry in response.context["entries"]] == titles
    assert ('rel="next"' in response.text) == (len(titles) == 2)


def test_an_article_has_its_own_language(client, articles):
    assert 'class="prose" lang="zh-hans"' in client.get("/help/baoxiu").text
    assert 'class="prose" lang="en"' in client.get("/help/returns", headers={"Accept-Language": "zh-hans"}).text


def test_error_pages_name_the_shop_and_lead_on(monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    monkeypatch.setattr("support_bot.web.help.listed", lambda page: 1 / 0)
    pages = {404: client.get("/help/none"), 403: client.post("/sign-out"), 500: client.get("/help")}
    for status, page in pages.items():
        assert page.status_code == status
        assert "Juniper Home" in page.text and 'href="/help"' in page.text


@pytest.mark.parametrize("url", ["/sign-in", "/admin/login/"])
def test_the_rate_limit_page_leads_back(client, monkeypatch, url):
    monkeypatch.setattr("support_bot.identity.views.attempts.MAX_ATTEMPTS", 1)
    page = [client.post(url, {"username": "someone"}) for _ in range(2)][-1]
    assert page.status_code == 429
    assert f'href="{url}"' in page.text
