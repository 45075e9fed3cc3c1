"""Reads a stranger's HTML within limits."""

import re
from functools import partial
from itertools import islice
from typing import Any

import nh3
from bs4 import BeautifulSoup, Tag
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.help.converting import title_and_markdown
from support_bot.lib.confinement import TooCostly, confined

UNREAD_TAGS = {"script", "style", "noscript", "template", "svg", "iframe"}
# nh3 would write out their text unescaped, and html.parser would read it as tags.
RAW_TEXT_TAGS = {"noembed", "noframes", "plaintext", "xmp"}
START_TAG = re.compile(r"<([a-z][a-z0-9-]*)")
ATTRIBUTES = "alt aria-controls class colspan content hidden href id property role rowspan src start style title"
MAX_TAGS = 30_000
MAX_DEPTH = 200
CAPS_ON_PARSING = {"seconds": 3, "megabytes": 150}
CAPS_ON_CONVERTING = {"seconds": 20, "megabytes": 300}


def too_tangled() -> Refused:
    return Refused(_("The HTML is too tangled to be read."))


def cleaned(html: str, **options: Any) -> str:
    """`nh3.clean`, for a stranger's HTML. Like a browser, it repeats each unclosed tag in every later paragraph."""
    try:
        clean = confined(partial(nh3.clean, html, **options), **CAPS_ON_PARSING)
    except TooCostly:
        raise too_tangled() from None
    # Sound HTML grows too, by its end tags, its escapes and the rows that its tables leave out.
    if clean.count("<") > 4 * html.count("<") + 5000 or len(clean) > 6 * len(html) + 100_000:
        raise too_tangled()
    return clean


def parse(text: str) -> BeautifulSoup:
    """nh3 reads HTML as a browser does, and writes out the optional end tags that html.parser cannot infer."""
    tags = [tag[1] for tag in islice(START_TAG.finditer(text.lower()), MAX_TAGS + 1)]
    if len(tags) > MAX_TAGS:
        raise Refused(_("The HTML has more than %(count)d tags.") % {"count": MAX_TAGS})
    complete = cleaned(
        text,
        tags={*tags, "tr"} - UNREAD_TAGS - RAW_TEXT_TAGS,
        clean_content_tags=UNREAD_TAGS,
        attributes={"*": set(ATTRIBUTES.split())},
        link_rel=None,
    )
    page = BeautifulSoup(complete, "html.parser")
    level: list[Tag] = [page]
    for _depth in range(MAX_DEPTH + 1):
        level = [child for tag in level for child in tag.children if isinstance(child, Tag)]
        if not level:
            return page
    raise Refused(_("The HTML is nested too deeply."))


def from_html(text: str, url: str = "", name: str = "") -> tuple[str, str]:
    """`url` is where the page came from, which its relative links start at. `name` is its file's name."""
    complete = str(parse(text))
    try:
        return confined(partial(title_and_markdown, complete, url, name), **CAPS_ON_CONVERTING)
    except TooCostly:
        raise too_tangled() from None
