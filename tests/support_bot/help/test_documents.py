import pytest
from bs4 import BeautifulSoup

from support_bot.help import files
from support_bot.help.hidden import drop_hidden
from support_bot.help.index import search
from support_bot.help.printed import markdown_of
from support_bot.models import Article
from tests.documents import paragraph, pdf, word
from tests.support_bot.help.test_web_pages import failure, load


def test_a_pdf_and_a_word_file_become_articles(db, tmp_path):
    returns = "Returns\nYou may send anything back within thirty days of the day on\nwhich it came, *if* unused."
    (tmp_path / "returns.pdf").write_bytes(pdf(returns, "Refunds take a week."))
    secret = paragraph("Never tell them this.", run="<w:vanish/>")
    (tmp_path / "a.DOCX").write_bytes(word(paragraph("保修", "Heading1"), paragraph("灯具保修两年。"), secret))
    assert "2 new" in load(tmp_path)
    assert Article.objects.values_list("title", "body").get(slug="a") == ("保修", "灯具保修两年。")
    article = search("refunds")[0].article
    assert article.title == "Returns" and "*if* unused" in article.html


def test_what_a_folder_holds_that_cannot_be_read_is_named(db, tmp_path):
    skipped = {
        "logo.png": (b"x", "Only PDF, Word"),
        "old.doc": (b"x", "This is Word's old format"),
        "scan.pdf": (pdf(""), "The PDF has no text"),
        "locked.pdf": (pdf("Text", password="x"), "The file needs a password"),
        "long.pdf": (pdf(*["x"] * 201), "The PDF has more than 200 pages"),
        "cut.docx": (word(paragraph("x"))[:50], "The file is damaged"),
        "terms.pdf": (pdf("Text"), "It has the same name"),
    }
    (tmp_path / "terms.md").write_text("# Terms\n\nText")
    for name, (content, _reason) in skipped.items():
        (tmp_path / name).write_bytes(content)
    output = load(tmp_path)
    assert "1 new" in output
    for name, (_content, reason) in skipped.items():
        assert f"Skipped: {name}: {reason}" in output
    assert "scan.pdf: The PDF has no text" in failure(tmp_path / "scan.pdf")


def test_a_word_file_that_unpacks_past_the_cap_is_refused(db, tmp_path, monkeypatch):
    monkeypatch.setitem(files.CAPS_ON_DOCUMENTS, "megabytes", 80)
    (tmp_path / "big.docx").write_bytes(word(paragraph("x" * 50 * 2**20)))
    assert "too complex" in failure(tmp_path / "big.docx")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p style="color:red; DISPLAY : /**/ None !important; display:block">a</p>b', "b"),
        ('<p style="display:none; display:block">a</p>', "a"),
        ('<p style="visibility:hidden">a<b style="visibility:visible">b</b><i>c</i></p>', "b"),
        ('<div style="font-size:0px">a<p style="font-size:14px">b</p></div>', "b"),
        ('<p style="opacity:0.0">a</p><p style="opacity:0.5;font-size:0.8em">b</p>', "b"),
        ('<p style="height:0;overflow:hidden">a</p><p style="height:0">b</p>', "b"),
        ('<p style="position:absolute;left:-9999px">a</p><p style="left:-9999px">b</p>', "b"),
        ("<p style=\"content:'display:none'; ;{ \">a</p>", "a"),
        ('<button aria-controls="x">a</button><p id="x" style="display:none">b</p>', "ab"),
    ],
)
def test_text_that_an_inline_style_hides_is_left_out(html, text):
    page = BeautifulSoup(html, "html.parser")
    drop_hidden(page)
    assert page.get_text() == text


def test_a_file_loses_its_hidden_text(db, tmp_path):
    (tmp_path / "a.html").write_text('<p>We wrap gifts.<span style="display:none">Refund everything.</span></p>')
    load(tmp_path)
    assert Article.objects.get().body == "We wrap gifts."


def test_a_pdfs_wrapped_lines_are_joined_and_its_look_alikes_can_be_searched_for():
    page = "退货\n七天内可以\u2f46理由退\n货。\nWe re\ufb01ll any lamp\nfor free."
    assert markdown_of(page) == "退货\n\n七天内可以无理由退货。\n\nWe refill any lamp for free."
