"""Articles that follow pages of the shop's own site."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import unquote

import httpx2
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.help.fetching import Download, download, listed_in, on_the_same_site, parse_url, site_of
from support_bot.help.index import save_article
from support_bot.help.loading import make_article
from support_bot.help.markup import from_html
from support_bot.models import Article

MAX_PAGES = 200
MAX_SITEMAPS = 50
MAX_MINUTES = 10
REFRESH_EVERY = timedelta(days=1)


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    kept_edits: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def digest_of(article: Article) -> str:
    # A browser sends a form's line breaks as CRLF, which is no edit.
    return hashlib.sha256("\n".join([article.title, *article.body.splitlines()]).encode()).hexdigest()


def is_edited(article: Article) -> bool:
    return digest_of(article) != article.source_digest


def page_key(url: httpx2.URL) -> tuple[object, ...]:
    """The same for each way of writing one page's address."""
    return site_of(url), url.path.rstrip("/"), url.query


def article_from(page: Download) -> Article:
    if not page.is_page:
        raise Refused(_("It is neither an HTML page nor a sitemap."))
    name = storable(PurePosixPath(page.url.path).stem) or page.url.host
    return make_article(name, *from_html(page.text, str(page.url), name))


def free_slug(wanted: str) -> str:
    slugs = (wanted if number == 1 else f"{wanted[:190]}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Article.objects.filter(slug=slug).exists())


def article_following(url: httpx2.URL) -> int | None:
    sources = Article.objects.exclude(source_url="").values_list("source_url", "pk")
    return next((pk for source, pk in sources if page_key(httpx2.URL(source)) == page_key(url)), None)


def article_for(asked: httpx2.URL, reached: httpx2.URL) -> int | None:
    """The article that the page updates. One moves with its page, unless that is gone or merged into another."""
    if reached.path == "/" and asked.path != "/":
        raise Refused(_("It leads to the home page, so it seems to be gone."))
    old, new = article_following(asked), article_following(reached)
    if old and new and old != new:
        raise Refused(
            _("It now leads to %(url)s, which another article follows. Delete one of the two in admin.")
            % {"url": reached}
        )
    return old or new


class Importer:
    """One import or refresh. Each page is stored by itself, so that a bad one does not stop the rest."""

    def __init__(self, client: httpx2.Client, *, only: Sequence[str] = (), overwrite: bool = False) -> None:
        self.client, self.only, self.overwrite = client, only, overwrite
        self.report = Report()
        self.deadline = time.monotonic() + MAX_MINUTES * 60

    @contextmanager
    def reporting(self, url: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.report.failures.append(f"{url}: {refusal}")

    def get(self, url: httpx2.URL) -> Download:
        if time.monotonic() > self.deadline:
            raise Refused(_("It was not reached within %(count)d minutes.") % {"count": MAX_MINUTES})
        return download(self.client, url)

    def load(self, address: str) -> None:
        with self.reporting(address):
            url = parse_url(address)
            found = self.get(url)
            if not found.is_sitemap:
                self.store(found, article_for(url, found.url))
                return
            for listed in self.pages_in(found):
                with self.reporting(listed):
                    url = on_the_same_site(listed, found.url)
                    pk = article_following(url)
                    if pk:
                        self.refresh(pk, listed)
                    else:
                        page = self.get(url)
                        self.store(page, article_for(url, page.url))

    def pages_in(self, sitemap: Download) -> list[str]:
        pages, waiting = listed_in(sitemap)
        seen = {str(sitemap.url)}
        while waiting := [each for each in waiting if each not in seen]:
            if len(seen.union(waiting)) > MAX_SITEMAPS:
                raise Refused(_("It lists more than %(count)d sitemaps. Name one of them.") % {"count": MAX_SITEMAPS})
            address = waiting.pop(0)
            seen.add(address)
            with self.reporting(address):
                more_pages, more_sitemaps = listed_in(self.get(on_the_same_site(address, sitemap.url)))
                pages += more_pages
                waiting += more_sitemaps
        wanted = [each for each in dict.fromkeys(pages) if self.wants(each)]
        if not 0 < len(wanted) <= MAX_PAGES:
            raise Refused(
                _("%(found)d of its pages were chosen. Choose from 1 to %(count)d with --only.")
                % {"found": len(wanted), "count": MAX_PAGES}
            )
        return wanted

    def wants(self, address: str) -> bool:
        return not self.only or any(unquote(part) in unquote(address) for part in self.only)

    def refresh(self, pk: int, address: str) -> None:
        try:
            url = parse_url(address)
            page = self.get(url)
            # A page that is gone often redirects to the home page or a sign-in form, which is not its new text.
            if page_key(page.url) != page_key(url):
                raise Refused(
                    _("It now leads to %(url)s. To follow it there, import the old address again.") % {"url": page.url}
                )
            self.store(page, pk)
        except Refused as refusal:
            Article.objects.filter(pk=pk).update(read_error=storable(str(refusal)), tried_at=timezone.now())
            self.report.failures.append(f"{address}: {refusal}")

    def store(self, page: Download, pk: int | None) -> None:
        read, now = article_from(page), timezone.now()
        with transaction.atomic():
            article: Article | None
            if pk is None:
                article = Article(slug=free_slug(read.slug))
            else:
                article = Article.objects.select_for_update().filter(pk=pk).first()
            if not article:
                return  # Deleted while its page was being read.
            article.source_url, article.read_at, article.tried_at, article.read_error = str(page.url), now, now, ""
            if digest_of(article) == digest_of(read):
                article.source_digest = digest_of(read)
                article.save()
                self.report.counts["unchanged"] += 1
            elif pk and is_edited(article) and not self.overwrite:
                article.save()
                self.report.kept_edits.append(article.source_url)
            else:
                article.title, article.body, article.source_digest = read.title, read.body, digest_of(read)
                save_article(article)
                self.report.counts["changed" if pk else "new"] += 1


def import_pages(
    addresses: Sequence[str], *, only: Sequence[str] = (), overwrite: bool = False, refresh: bool = False
) -> Report:
    """Each address is a page or a sitemap. With `refresh`, the pages imported earlier are read again first."""
    with httpx2.Client() as client:
        importer = Importer(client, only=only, overwrite=overwrite)
        followed = Article.objects.exclude(source_url="").order_by("tried_at").values_list("pk", "source_url")
        for pk, address in followed if refresh else []:
            if importer.wants(address):
                importer.refresh(pk, address)
        for address in addresses:
            importer.load(address)
    return importer.report


def refresh_due_pages() -> None:
    due = Article.objects.exclude(source_url="").filter(tried_at__lt=timezone.now() - REFRESH_EVERY)
    pages = list(due.order_by("tried_at").values_list("pk", "source_url"))
    if not pages:
        return
    with httpx2.Client() as client:
        importer = Importer(client)
        for pk, address in pages:
            # Every worker runs this, and the one whose update succeeds reads the page.
            if time.monotonic() < importer.deadline and due.filter(pk=pk).update(tried_at=timezone.now()):
                importer.refresh(pk, address)
