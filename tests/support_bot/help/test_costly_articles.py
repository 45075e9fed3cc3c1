"""Pages and files that would take minutes or gigabytes to read."""

import subprocess
import sys

import httpx2
import pytest
from django.db import connection

from orders.common.errors import Refused
from support_bot.help import files, loading, titles
from support_bot.help.fetching import Download
from support_bot.help.markup import CAPS_ON_CONVERTING, from_html
from tests.support_bot.channels.email.test_costly_mail import tangle

NESTED_QUOTES = "<blockquote>" * 190 + "<pre>" + ("x" * 50 + "\n") * 20_000


@pytest.mark.parametrize("html", [tangle(4900), NESTED_QUOTES], ids=["to parse", "to convert"])
def test_a_costly_page_is_refused(html, monkeypatch):
    monkeypatch.setitem(CAPS_ON_CONVERTING, "megabytes", 60)
    with pytest.raises(Refused, match="tangled"):
        from_html(html)


def test_a_text_that_is_too_long_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.delattr(titles, "blocks_in")
    with pytest.raises(Refused, match="at most 200000 characters"):
        titles.make_article("long", "", "- x\n" * 60_000)


@pytest.mark.parametrize(("padding", "is_obeyed"), [(5000, True), (9000, False)])
def test_a_pages_character_set_is_looked_for_only_at_its_start(padding, is_obeyed):
    content = b" " * padding + b'<meta charset="koi8-r">' + "да".encode("koi8-r") + b" " * 200_000
    assert ("да" in Download(httpx2.URL(), "text/html", None, content).text) == is_obeyed


def test_the_process_that_converts_a_page_does_not_load_django():
    program = "import sys, support_bot.help.converting; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_no_transaction_is_open_while_files_are_read(transactional_db, tmp_path, monkeypatch):
    def convert(html, name):
        assert not connection.in_atomic_block
        return name, html

    monkeypatch.setattr(files, "from_html", convert)
    for name in ("returns", "shipping"):
        (tmp_path / f"{name}.html").write_text("Within 30 days.")
    assert loading.import_articles([tmp_path]).counts == {"new": 2}
