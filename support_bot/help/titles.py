"""A text as an article, with its title and its address."""

from django.utils.text import slugify
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.help.passages import Block, blocks_in, passages_in
from support_bot.models import Article
from support_bot.models.help import MAX_ARTICLE_LENGTH


def is_title(line: str, next_line: str) -> bool:
    """A line that was only wrapped is about as long as the next, or longer."""
    stands_apart = not next_line or (2 * len(line) <= len(next_line) and not next_line[0].islower())
    return stands_apart and len(line) <= 80 and line[-1] not in ".。!！,，;；、"


def wrong_length() -> Refused:
    return Refused(_("An article needs some text, and at most %(count)d characters.") % {"count": MAX_ARTICLE_LENGTH})


def split_title(title: str, body: str) -> tuple[str, str]:
    """Takes the title from the top of the text, if it is there. `title` is what the text is called elsewhere."""
    if len(body) > MAX_ARTICLE_LENGTH:
        raise wrong_length()
    first, *others = list(blocks_in(body)) or [Block("other", "")]
    line, _break, rest = body.partition("\n")
    if first.kind == "heading":
        # A sub-heading with others of its rank, as in a list of questions, heads only its own section.
        heads_everything = all(each.level > first.level for each in others if each.kind == "heading")
        if first.level == 1 or (heads_everything and not title):
            return first.heading or title, body.split("\n", first.source.count("\n") + 1)[-1] if others else ""
    elif first.kind == "paragraph" and not title and rest and is_title(line.strip(), rest.partition("\n")[0].strip()):
        return line, rest
    return title, body


def make_article(name: str, title: str, body: str) -> Article:
    """`name` gives its address, and its title if it has none."""
    if not title:
        title, body = split_title(title, body.strip())
    body = body.strip()
    if len(body) > MAX_ARTICLE_LENGTH or not any(passages_in(body)):
        raise wrong_length()
    slug = slugify(name, allow_unicode=True)[:200] or "article"
    return Article(slug=slug, title=(title.strip() or name)[:200].strip(), body=body)
