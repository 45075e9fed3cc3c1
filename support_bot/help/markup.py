"""A web page's title, and its content as Markdown."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from django.utils.translation import gettext as _
from markdownify import MarkdownConverter

from orders.errors import Refused

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
CLUTTER = """
head, title, script, style, noscript, template, svg, iframe, dialog, select, textarea, nav, footer, .skip-link,
[role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog]
"""
BETWEEN_TITLE_PARTS = re.compile(r"\s[-–—·•»]\s|[|｜]|(?<=[\u3400-\u9fff])[-_—]+(?=[\u3400-\u9fff])")
MAX_SPANNED_CELLS = 5000


class Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return super().convert_td(el, text.replace("|", r"\|"), parent_tags)  # type: ignore[misc]

    convert_th = convert_td


def words_in(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def title_of(page: BeautifulSoup) -> str:
    """Less the site's name, which comes last unless the page says what it is."""
    tag = page.select_one("title:not(svg title)")
    title = words_in(tag) if tag else ""
    if not (joints := list(BETWEEN_TITLE_PARTS.finditer(title))):
        return title
    site = page.select_one("meta[property='og:site_name']")
    if site and site.get("content") == title[: joints[0].start()].strip():
        return title[joints[0].end() :].strip()
    return title[: joints[-1].start()].strip()


def content_of(page: BeautifulSoup) -> Tag:
    main = page.select_one("main, [role=main]")
    # Outside an article, a header with links is the site's, and its h1 is the site's name.
    around = [] if main else page.select("header:has(a):not(article header), aside:not(article aside)")
    for clutter in [*around, *page.select(CLUTTER)]:
        clutter.extract()
    return main or page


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
        if not (cell := content.find(["td", "th"], rowspan=True)):
            return
        rows, below = span_of(cell, "rowspan"), cell.parent and cell.parent.find_next_sibling("tr")
        del cell["rowspan"]
        if rows > 1 and below:
            spans = {"rowspan": str(rows - 1), "colspan": str(span_of(cell, "colspan"))}
            column = sum(span_of(each, "colspan") for each in cell.find_previous_siblings(["td", "th"]))
            position = 0
            for each in below.find_all(["td", "th"], recursive=False):
                if (column := column - span_of(each, "colspan")) >= 0:
                    position = below.index(each) + 1
            below.insert(position, page.new_tag("td", attrs=spans, string=words_in(cell)[:200]))


def span_of(cell: Tag, name: str) -> int:
    return int(span) if re.fullmatch(r"[1-9]\d{0,2}", span := str(cell.get(name))) else 1


def from_html(text: str, url: str = "") -> tuple[str, str]:
    """`url` is where the page came from, which its relative links start at."""
    page = BeautifulSoup(text, "html.parser")
    title, base = title_of(page), page.select_one("base[href]")
    content = content_of(page)
    for image in content.select("img"):
        image.replace_with(f" {alt} " if (alt := image.get("alt")) else "")
    for link in content.select("a[href]"):
        href = str(link.attrs.pop("href")).strip()
        with suppress(ValueError):  # A malformed link stays as its text.
            href = urljoin(urljoin(url, str(base["href"]) if base else ""), href)
            if not (href.startswith("javascript:") or link.find_parent(HEADINGS)):
                link["href"] = href.replace(" ", "%20")
    top = [heading for heading in content.select("h1") if words_in(heading)]
    if len(top) == 1 or (top and not title):
        title = words_in(top[0].extract())
    try:
        turn_questions_into_headings(content)
        repeat_spanning_cells(page, content)
        return title, Converter(heading_style="atx", table_infer_header=True).convert_soup(content)
    except RecursionError:
        raise Refused(_("The HTML is nested too deeply.")) from None
