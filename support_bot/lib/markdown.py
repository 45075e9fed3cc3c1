"""Markdown to safe HTML. Done once, when a turn is stored."""

import re

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

CJK = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uffef]")
TAGS = {"p", "br", "strong", "em", "s", "code", "pre", "blockquote", "ul", "ol", "li", "a", "hr"}
TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def emphasis_beside_chinese(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `：**`, and Chinese has none, so `**注意：**请` would keep its asterisks."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and CJK.search(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


# No images: loading one would tell its host whatever the model had been tricked into putting in the address.
parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable("image")
parser.inline.ruler.at("emphasis", emphasis_beside_chinese)
cleaner = nh3.Cleaner(
    tags=TAGS,
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto", "tel"},
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def render_markdown(text: str) -> str:
    return cleaner.clean(parser.render(text))
