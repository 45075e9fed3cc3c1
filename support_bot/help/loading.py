"""Articles from Markdown, HTML and text files."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import encoding_of, storable
from orders.files.loading import naming
from support_bot.help.index import save_article
from support_bot.help.markup import from_html
from support_bot.help.passages import VERSION, Block, blocks_in, passages_in
from support_bot.models import Article
from support_bot.models.help import MAX_ARTICLE_LENGTH

HTML = (".html", ".htm")
SUFFIXES = (".md", ".markdown", ".txt", *HTML)
MAX_FILE_BYTES = 5 * 2**20
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*\n", re.DOTALL)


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


def read_article(path: Path) -> Article:
    if path.suffix.lower() not in SUFFIXES:
        raise Refused(_("%(name)r is not one of %(lists)s.") % {"name": path.suffix, "lists": ", ".join(SUFFIXES)})
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refused(_("The file is larger than %(size)d MB. Split it.") % {"size": MAX_FILE_BYTES // 2**20})
    title, body = "", storable(path.read_text(encoding_of(path.read_bytes())))
    front = FRONT_MATTER.match(body)
    if path.suffix.lower() in HTML:
        title, body = from_html(body, name=path.stem)
    elif front:
        title, body = "".join(re.findall(r"^title:(.*)", front[1], re.MULTILINE)[:1]).strip(" '\""), body[front.end() :]
        title, body = split_title(title, body.strip()) if title else (title, body)
    return make_article(path.stem, title, body)


def files_in(paths: Iterable[Path]) -> list[Path]:
    def under(folder: Path) -> list[Path]:
        return sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and not p.name.startswith("."))

    return list(dict.fromkeys(file for path in paths for file in (under(path) if path.is_dir() else [path])))


def read_articles(paths: Iterable[Path]) -> dict[Path, Article]:
    """A file's name is its article's key."""
    articles: dict[Path, Article] = {}
    sources: dict[str, Path] = {}
    for path in files_in(paths):
        with naming(path):
            articles[path] = read_article(path)
            other = sources.setdefault(articles[path].slug, path)
            if other != path:
                raise Refused(_("It has the same name as %(other)s. Rename one.") % {"other": other})
    if not articles:
        raise Refused(_("No Markdown, HTML or text file was found."))
    return articles


def import_articles(paths: Iterable[Path], *, replace: bool = True) -> Counter[str]:
    # Reading HTML is slow, and on SQLite a transaction holds up every other writer.
    articles = read_articles(paths)
    counts: Counter[str] = Counter()
    with transaction.atomic():
        for path, article in articles.items():
            stored = Article.objects.filter(slug=article.slug).first()
            if replace and stored and stored.source_url:
                message = _(
                    "The article of this name follows %(url)s. Rename the file, or delete the article in admin."
                )
                with naming(path):
                    raise Refused(message % {"url": stored.source_url})
            if stored and (not replace or (stored.title, stored.body) == (article.title, article.body)):
                counts["unchanged"] += 1
                continue
            article.pk = stored.pk if stored else None
            save_article(article)
            counts["changed" if stored else "new"] += 1
    return counts


def cut_outdated_articles() -> None:
    """Gives articles that an earlier version stored the passages that this one would."""
    outdated = Article.objects.filter(passages_version__lt=VERSION)
    for pk in list(outdated.values_list("pk", flat=True)):
        with transaction.atomic():
            article = outdated.select_for_update().filter(pk=pk).first()
            if article:
                save_article(article)
