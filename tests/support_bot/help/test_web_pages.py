import gzip
import io
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from support_bot import tasks
from support_bot.help import fetching, pages
from support_bot.help.index import search
from support_bot.models import Article, Sitemap
from tests.helpers import Staff

FAQ = """<html><head><title>FAQ – Lamp Shop</title></head><body>
<header><h1><a href="/">Lamp Shop</a></h1><nav>Menu</nav></header><script>track()</script>
<h2>Gift cards</h2>
<details><summary><h3>Do they expire?</h3><svg><title>arrow</title></svg></summary>
<p>Never. See <a href="../policies/terms">the terms</a>.</p></details>
<details><summary>How do I pay?</summary><img src="v.png" alt="Visa"><img src="line.png"></details>
<h2>Rates</h2><table><tr><td>Zone</td><td>Speed</td><td>Fee</td></tr>
<tr><td rowspan="2">EU | UK</td><td>Slow</td><td>5</td></tr><tr><td>Fast</td><td>9</td></tr></table>
<footer>Copyright</footer></body></html>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, content = self.server.pages.get(self.path, (404, {}, b""))
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.pages, self.asked = f"http://127.0.0.1:{self.server_port}", {}, []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def put(self, path, content, kind="text/html", status=200, **headers):
        self.pages[path] = status, {"content-type": kind} | headers, getattr(content, "encode", lambda: content)()
        return self.url + path

    def page(self, path, text="We wrap gifts."):
        return self.put(path, f"<title>Ours | Shop</title><main><h1>Policy</h1><p>{text}</p></main>")

    def sitemap(self, path, urls, root="urlset", entry="url"):
        entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
        xml = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'.encode()
        return self.put(path, gzip.compress(xml) if path.endswith(".gz") else xml, "application/octet-stream")


@pytest.fixture
def site(db):
    with Site() as server:
        yield server


def load(*arguments):
    call_command("import_articles", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def failure(*arguments):
    with pytest.raises(CommandError) as error:
        load(*arguments)
    return str(error.value)


def a_day_passes():
    for model in (Article, Sitemap):
        model.objects.update(tried_at=timezone.now() - timedelta(hours=25))
    tasks.refresh_articles()


def test_a_page_gives_its_title_questions_and_tables_and_nothing_around_them(site):
    load(site.put("/pages/faq", FAQ))
    article = Article.objects.get(slug="faq", title="FAQ")
    assert list(article.passages.order_by("pk").values_list("heading", "text")) == [
        ("Gift cards › Do they expire?", f"Never. See [the terms]({site.url}/policies/terms)."),
        ("Gift cards › How do I pay?", "Visa"),
        ("Rates", "| Zone | Speed | Fee |\n| --- | --- | --- |\n| EU \\| UK | Slow | 5 |\n| EU \\| UK | Fast | 9 |"),
    ]
    assert search("Do gift cards expire?")[0].text.startswith("Never")


def test_a_chinese_page_is_read_in_its_own_encoding(site):
    load(site.put("/tui.html", '<meta charset="gbk"><title>退货政策_灯具店</title><p>七天内可退货。'.encode("gbk")))
    assert Article.objects.values_list("slug", "title", "body").get() == ("tui", "退货政策_灯具店", "七天内可退货。")


def test_a_sitemap_index_is_filtered_and_a_bad_page_does_not_stop_the_rest(site):
    with Site() as other:
        listed = [f"{site.url}/pages/gone", other.page("/pages/x"), site.page("/pages/a"), site.page("/policies/a")]
        listed += [site.page("/products/lamp"), site.put("/pages/away", "", status=302, location=other.page("/y"))]
        maps = [site.sitemap("/pages.xml.gz", listed), f"{site.url}/sitemap.xml", other.sitemap("/s.xml", [])]
        error = failure(site.sitemap("/sitemap.xml", maps, "sitemapindex", "sitemap"), "--only=/pages/", "--only=/pol")
    assert "/pages/gone: The site answered with status 404" in error
    assert (error.count("another site"), other.asked, "/products/lamp" in site.asked) == (3, [], False)
    assert set(Article.objects.values_list("slug", "title")) == {("a", "Policy"), ("a-2", "Policy")}


def test_each_limit_is_named(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 2**20)
    monkeypatch.setattr(pages, "MAX_SITEMAPS", 2)
    entities = '<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>'
    many = [f"{site.url}/{n}" for n in range(201)]
    for url, cause in {
        site.put("/big", "x" * (2**20 + 1)): "larger than 1 MB",
        site.put("/big.gz", gzip.compress(b"x" * 2**21)): "larger than 1 MB",
        site.put("/cut.gz", gzip.compress(b"x" * 99)[:15]): "could not be downloaded",
        site.put("/loop", "", status=301, location="/loop"): "more than 5 times",
        site.put("/entities.xml", entities, "text/xml"): "XML entities",
        site.put("/broken.xml", "<urlset><url>", "text/xml"): "not valid XML",
        site.put("/a.pdf", "%PDF", "application/pdf"): "neither an HTML page",
        site.put("/app", "<h1>App</h1><script>draw()</script>"): "needs some text",
        site.put("/deep", "<div>" * 1500 + "x"): "nested too deeply",
        site.put("/long", "<p>x" * 30_001): "more than 30000 tags",
        site.sitemap("/many.xml", many): "201 of its pages",
        site.sitemap("/index.xml", many, "sitemapindex", "sitemap"): "more than 2 sitemaps",
        site.url.replace("http", "ftp"): "http or https",
    }.items():
        assert cause in failure(url)
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.05)
    assert "seconds" in failure(site.put("/slow", "", status=None))
    monkeypatch.setattr(pages, "MAX_MINUTES", -1)
    assert "not reached" in failure(site.page("/late"))
    assert not Article.objects.exists()


def test_importing_again_updates_the_one_article(site):
    assert "1 new" in load(site.put("/old", "", status=301, location=site.page("/gifts")))
    assert "2 unchanged" in load(f"{site.url}/old", site.page("/gifts/") + "#top")
    site.page("/gifts/", "We engrave.")
    assert "1 changed" in load("--refresh")
    assert Article.objects.get().body == search("engraving")[0].text == "We engrave."


def test_the_worker_refreshes_once_a_day(site):
    load(site.page("/gifts"))
    site.page("/gifts", "We engrave.")
    tasks.refresh_articles()
    assert not search("engrave")
    a_day_passes()
    assert search("engrave")


@pytest.mark.parametrize(("status", "cause"), [(503, "status 503"), (302, "now leads to")])
def test_a_failed_refresh_keeps_the_text_and_shows_in_admin_until_one_works(site, status, cause):
    load(site.page("/gifts"))
    client = Staff("ann").client
    site.put("/gifts", "", status=status, location=site.page("/", "Welcome!"))
    a_day_passes()
    assert Article.objects.get().body == "We wrap gifts."
    assert cause in client.get("/admin/support_bot/article/").text
    site.page("/gifts")
    a_day_passes()
    assert cause not in client.get("/admin/support_bot/article/").text


def test_an_edit_in_admin_is_kept_until_it_is_overwritten_on_purpose(site):
    load(url := site.page("/gifts", "One.<p>Two."))
    client, form = Staff("sue", "Supervisor").client, f"/admin/support_bot/article/{Article.objects.get().pk}/change/"
    client.post(form, {"title": "Policy", "slug": "renamed", "body": "One.\r\n\r\nTwo.", "source_url": site.url})
    assert "Follows its page" in client.get(form).text
    client.post(form, {"title": "Policy", "slug": "renamed", "body": "Ours."})
    a_day_passes()
    assert "were kept" in load(url)
    assert (Article.objects.get().body, "Edited here" in client.get(form).text) == ("Ours.", True)
    assert "1 changed" in load(url, "--overwrite")
    assert Article.objects.values_list("slug", "body").get() == ("renamed", "One.\n\nTwo.")


RATES = "<table><tr><th>Zone<th>Fee<tr><td>EU<td>5<tr><td>US<td>9</table>"
RATES_TEXT = "| Zone | Fee |\n| --- | --- |\n| EU | 5 |\n| US | 9 |"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (RATES, RATES_TEXT),
        (f"<table><tr><td>Intro<td>{RATES}</table>", f"Intro\n\n{RATES_TEXT}"),
        ("<table><tr><td><h2>Fees</h2><p>None.</table>", "## Fees\n\nNone."),
        ("<html><head><title>T</title><body><p>Text</p>", "Text"),
        (
            "<ul><li>One<li>Two</ul><dl><dt>Why?<dd>So.<dt>How?<dd>Thus.</dl>",
            "* One\n* Two\n\n## Why?\n\nSo.\n\n## How?\n\nThus.",
        ),
        ("<div hidden>Your cart is empty</div><cart-note hidden>Added</cart-note><p>Text", "Text"),
        ("<button aria-controls=a>Why?</button><div id=a hidden>So.</div>", "Why?\n\nSo."),
        ("<a href='javascript:go()'>Go</a> <a href='tel:1'>Call</a>", "Go [Call](tel:1)"),
    ],
)
def test_html_is_read_as_a_browser_shows_it(site, html, text):
    load(site.put("/page", f"<h1>Ours</h1>{html}"))
    assert Article.objects.get().body == text


@pytest.mark.parametrize(
    ("path", "html", "title"),
    [
        ("/faq", "<title>Shop | FAQ</title>", "FAQ"),
        ("/1", "<title>Shop | FAQ</title>", "Shop | FAQ"),
        ("/1", "<title>Shop | FAQ</title><meta property=og:site_name content=Shop>", "FAQ"),
        ("/1", "<title>退货政策_灯具店</title><nav><a href='/'><img alt=灯具店></a></nav>", "退货政策"),
    ],
)
def test_the_sites_name_is_never_taken_for_the_title(site, path, html, title):
    load(site.put(path, f"<html><head>{html}<body><p>Text"))
    assert Article.objects.values_list("title", "body").get() == (title, "Text")


def test_a_file_does_not_replace_an_article_that_follows_a_page(site, tmp_path):
    load(url := site.page("/faq"))
    for name in ("a.md", "faq.md"):
        (tmp_path / name).write_text("# Ours\n\nOther text.")
    assert f"follows {url}" in failure(tmp_path)
    assert Article.objects.values_list("source_url", "body").get() == (url, "We wrap gifts.")


def test_a_page_merged_into_another_makes_no_duplicate(site):
    load(old := site.page("/a", "Old."), new := site.page("/faq", "New."))
    site.put("/a", "", status=301, location=new)
    assert "another article follows" in failure(old)
    assert dict(Article.objects.values_list("source_url", "body")) == {old: "Old.", new: "New."}
    Article.objects.get(source_url=new).delete()
    load(old)
    assert Article.objects.values_list("slug", "source_url", "body").get() == ("a", new, "New.")


@pytest.mark.parametrize("target", ["/", "/login"])
def test_importing_a_sitemap_again_keeps_the_text_of_a_page_that_is_gone(site, target):
    load(sitemap := site.sitemap("/sitemap.xml", [site.page("/gifts")]))
    site.put("/gifts", "", status=302, location=site.page(target, "Welcome!"))
    assert "now leads to" in failure(sitemap)
    assert Article.objects.get().body == "We wrap gifts."


def test_a_page_that_leads_to_the_home_page_is_not_imported(site):
    assert "home page" in failure(site.put("/gone", "", status=302, location=site.page("/")))
    assert "1 new" in load(site.url)


def test_a_sitemap_is_remembered_so_new_pages_come_in_and_deleted_articles_stay_out(site):
    first, late = site.page("/pages/first"), f"{site.url}/pages/late"
    assert "chosen words: 1" in load(site.sitemap("/s.xml", [first, site.page("/products/a")]), "--only=/pages/")
    Article.objects.all().delete()
    site.sitemap("/s.xml", [first, late, site.page("/pages/second"), site.page("/products/b")])
    a_day_passes()
    assert [article.slug for article in Article.objects.all()] == ["second"]
    assert Sitemap.objects.get().failures == [f"{late}: The site answered with status 404."]
    site.page("/pages/late")
    assert "1 new" in load("--refresh") and not Sitemap.objects.get().failures
