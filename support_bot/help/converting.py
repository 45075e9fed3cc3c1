"""A web page's title, and its content as Markdown.

It runs in a process of its own for each page, so it imports no Django, which would double the time that takes.
"""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import regex
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from support_bot.help.hidden import drop_hidden

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
CLUTTER = """
title, dialog, select, textarea, nav, footer, .skip-link,
[role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog]
"""
BETWEEN_TITLE_PARTS = regex.compile(r"\s[-–—·•»]\s|[|｜]|(?<=\p{Han})[-_—]+(?=\p{Han})")
LAYOUT_TABLES = "table:is([role=presentation], [role=none], :has(table), :has(h1, h2):not(:has(th)))"
MAX_SPANNED_CELLS = 5000


class Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return super().convert_td(el, text.replace("|", r"\|"), parent_tags)  # type: ignore[misc]

    convert_th = convert_td


def words_in(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def site_names(page: BeautifulSoup, url: str) -> set[str]:
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    names = [host, *host.split(".")[-2:-1]]
    for tag in page.select("meta[property='og:site_name'], a[href='/'], a[href='/'] img"):
        names.append(str(tag.get("content") or tag.get("alt") or words_in(tag)))
    return set(map(letters_of, names))


def title_of(page: BeautifulSoup, url: str, name: str) -> str:
    """The site's name may come first or last, so the title stays whole unless something tells which part it is."""
    title = words_in(page.title) if page.title else ""
    parts, site = [part.strip() for part in BETWEEN_TITLE_PARTS.split(title)], site_names(page, url)
    own = [part for part in parts if letters_of(part) not in site]
    if 0 < len(own) < len(parts):
        return " – ".join(own)
    return next((part for part in parts if letters_of(part) == letters_of(name)), title)


def content_of(page: BeautifulSoup) -> Tag:
    main = page.select_one(":is(main, [role=main]):not([hidden])")
    # Outside an article, a header with links is the site's, and its h1 is the site's name.
    around = [] if main else page.select("header:has(a):not(article header), aside:not(article aside)")
    for clutter in [*around, *page.select(CLUTTER)]:
        clutter.extract()
    return main or page


def flatten_layout_tables(content: Tag) -> None:
    """A Markdown cell is one line, which cannot hold a table or a heading."""
    parts = content.select(LAYOUT_TABLES)
    while parts:
        part = parts.pop()
        part.name = "div"
        parts += part.find_all(["caption", "thead", "tbody", "tfoot", "tr", "th", "td"], recursive=False)


def turn_questions_into_headings(content: Tag) -> None:
    level = 1
    for tag in content.select(", ".join([*HEADINGS, "summary", "dt"])):
        if tag.name in ("summary", "dt"):
            tag.name, tag.string = f"h{min(level + len(tag.find_parents(['details', 'dl'])), 6)}", words_in(tag)
        elif tag.parent and not tag.find_parent("details"):  # One inside a question has just lost its parent.
            level = int(tag.name[1])
    for answer in content.select("dd"):
        answer.name = "div"


def repeat_spanning_cells(page: BeautifulSoup, content: Tag) -> None:
    """Markdown has no cell that spans rows, and without it the cells below would slip into the wrong columns."""
    for _count in range(MAX_SPANNED_CELLS):
        cell = content.find(["td", "th"], rowspan=True)
        if not cell:
            return
        rows, below = span_of(cell, "rowspan"), cell.parent and cell.parent.find_next_sibling("tr")
        del cell["rowspan"]
        if rows > 1 and below:
            spans = {"rowspan": str(rows - 1), "colspan": str(span_of(cell, "colspan"))}
            column = sum(span_of(each, "colspan") for each in cell.find_previous_siblings(["td", "th"]))
            position = 0
            for each in below.find_all(["td", "th"], recursive=False):
                column -= span_of(each, "colspan")
                if column >= 0:
                    position = below.index(each) + 1
            below.insert(position, page.new_tag("td", attrs=spans, string=words_in(cell)[:200]))


def span_of(cell: Tag, name: str) -> int:
    span = str(cell.get(name))
    return int(span) if re.fullmatch(r"[1-9]\d{0,2}", span) else 1


def title_and_markdown(complete: str, url: str, name: str) -> tuple[str, str]:
    page = BeautifulSoup(complete, "html.parser")
    title, base = title_of(page, url, name), page.select_one("base[href]")
    content = content_of(page)
    drop_hidden(content)
    flatten_layout_tables(content)
    for image in content.select("img"):
        alt = image.get("alt")
        image.replace_with(f" {alt} " if alt else "")
    for link in content.select("a[href]"):
        href = str(link.attrs.pop("href")).strip()
        with suppress(ValueError):  # A malformed link stays as its text.
            href = urljoin(urljoin(url, str(base["href"]) if base else ""), href)
            if not link.find_parent(HEADINGS):
                link["href"] = href.replace(" ", "%20")
    top = [heading for heading in content.select("h1") if words_in(heading)]
    if len(top) == 1 or (top and not title):
        title = words_in(top[0].extract())
    turn_questions_into_headings(content)
    repeat_spanning_cells(page, content)
    return title, Converter(heading_style="atx", table_infer_header=True).convert_soup(content)
