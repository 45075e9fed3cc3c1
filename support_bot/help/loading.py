"""Stores files as articles. A file's name is its article's key."""

from collections.abc import Iterable
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.files.loading import naming
from support_bot.help.edits import digest_of, is_edited
from support_bot.help.files import SUFFIXES, is_document, read_article
from support_bot.help.index import save_article
from support_bot.help.passages import VERSION
from support_bot.help.report import Report
from support_bot.models import Article


def files_in(folder: Path) -> list[Path]:
    """Documents come last, so that returns.md wins over the returns.pdf that was made from it."""
    visible = (path for path in folder.rglob("[!.]*") if path.is_file())
    return sorted(visible, key=lambda path: (is_document(path), path))


def read_beside(path: Path, others: dict[Path, Article]) -> Article:
    article = read_article(path)
    for other_path, other in others.items():
        if other.slug == article.slug:
            raise Refused(_("It has the same name as %(other)s. Rename one.") % {"other": other_path})
    return article


def read_articles(paths: Iterable[Path], report: Report) -> dict[Path, Article]:
    """A folder may hold pictures, scans and the like, which are skipped. Any other bad file stops everything."""
    named, articles = list(paths), dict[Path, Article]()
    for path in dict.fromkeys(file for each in named for file in (files_in(each) if each.is_dir() else [each])):
        try:
            with naming(path):
                articles[path] = read_beside(path, articles)
        except Refused as refusal:
            if path in named or (path.suffix.lower() in SUFFIXES and not is_document(path)):
                raise
            report.skipped.append(str(refusal))
    if not articles:
        raise Refused("\n".join([*report.skipped, _("No file that can be read was found.")]))
    return articles


@transaction.atomic
def store_article(article: Article, path: Path, report: Report, *, overwrite: bool = False) -> None:
    stored = Article.objects.select_for_update().filter(slug=article.slug).first()
    if stored and stored.source_url:
        message = _("The article of this name follows %(url)s. Rename the file, or delete the article in admin.")
        raise Refused(message % {"url": stored.source_url})
    article.source_digest = digest_of(article)
    if stored and digest_of(stored) == article.source_digest:
        Article.objects.filter(pk=stored.pk).update(source_digest=article.source_digest)
        report.counts["unchanged"] += 1
    elif stored and is_edited(stored) and not overwrite:
        report.kept_edits.append(str(path))
    else:
        article.pk = stored.pk if stored else None
        save_article(article)
        report.counts["changed" if stored else "new"] += 1


def import_articles(paths: Iterable[Path], *, replace: bool = True, overwrite: bool = False) -> Report:
    """Without `replace`, no stored article is touched. Only `overwrite` replaces what staff have written."""
    report = Report()
    # Reading HTML is slow, and on SQLite a transaction holds up every other writer.
    articles = read_articles(paths, report)
    with transaction.atomic():
        for path, article in articles.items():
            if replace or not Article.objects.filter(slug=article.slug).exists():
                with naming(path):
                    store_article(article, path, report, overwrite=overwrite)
    return report


def cut_outdated_articles() -> None:
    """Gives articles that an earlier version stored the passages that this one would."""
    outdated = Article.objects.filter(passages_version__lt=VERSION)
    for pk in list(outdated.values_list("pk", flat=True)):
        with transaction.atomic():
            article = outdated.select_for_update().filter(pk=pk).first()
            if article:
                save_article(article)
