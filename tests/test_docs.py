"""The manual's links lead somewhere, and so do the pages that the code names."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

from tests import settings_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
SOURCE_FOLDERS = ("config", "deploy", "examples", "orders", "static", "support_bot", "templates", "tests")
SOURCE_SUFFIXES = {".html", ".js", ".php", ".py", ".toml", ".txt"}


@cache
def tokens_of(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_in(page: Path) -> Iterator[str]:
    for block in tokens_of(page):
        for token in block.children or []:
            if token.type == "link_open":
                yield str(token.attrs["href"])
            elif token.type == "image":
                yield str(token.attrs["src"])


def anchors_in(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    tokens = tokens_of(page)
    headings = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(link: str, page: Path) -> bool:
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if not target.exists():
        return True
    return bool(parts.fragment) and unquote(parts.fragment) not in anchors_in(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_leads_to_a_file_and_its_heading(page):
    assert [link for link in links_in(page) if is_broken(link, page)] == []


def test_every_page_that_the_code_names_exists():
    sources = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")]
    sources = [path for path in sources if path.suffix in SOURCE_SUFFIXES] + [ROOT / ".env.example"]
    missing = [
        (str(source.relative_to(ROOT)), name)
        for source in sources
        for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text(encoding="utf-8"))
        if not (ROOT / name).exists()
    ]
    assert missing == []


def test_the_table_of_settings_says_what_is_declared():
    assert settings_table.PAGE.read_text(encoding="utf-8") == settings_table.page(), "Run tests.settings_table."
