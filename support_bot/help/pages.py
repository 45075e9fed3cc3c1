"""Articles that follow pages of the shop's own site."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import httpx2
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.destinations import public_only
from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.help.edits import digest_of, is_edited
from support_bot.help.fetching import (
    Download,
    download,
    listed_in,
    on_the_same_site,
    parse_url,
    site_of,
    sitemaps_named_in,
)
from support_bot.help.index import save_article
from support_bot.help.markup import from_html
from support_bot.help.report import Report
from support_bot.help.titles import make_article
from support_bot.models import Article, Sitemap

MAX_PAGES = 200
MAX_SITEMAPS = 50
MAX_MINUTES = 10
REFRESH_EVERY = timedelta(days=1)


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


def is_chosen(address: str, only: Sequence[str]) -> bool:
    return not only or any(unquote(part) in unquote(address) for part in only)


@dataclass
class Importer:
    """One import or refresh. Each page is stored by itself, so that a bad one does not stop the rest."""

    client: httpx2.Client
    only: Sequence[str] = ()
    overwrite: bool = False
    typed_in_browser: bool = False
    report: Report = field(default_factory=Report)
    # It is told how many of a sitemap's pages are done, and how many there are.
    progress: Callable[[int, int], None] = lambda done, total: None
    deadline: float = field(default_factory=lambda: time.monotonic() + MAX_MINUTES * 60)

    @contextmanager
    def reporting(self, url: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.report.failures.append(storable(f"{url}: {refusal}"))

    def require_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise Refused(_("It was not reached within %(count)d minutes.") % {"count": MAX_MINUTES})

    def has_time_for(self, address: str) -> bool:
        with self.reporting(address):
            self.require_time()
            return True
        return False

    def get(self, url: httpx2.URL) -> Download:
        self.require_time()
        with public_only() if self.typed_in_browser else nullcontext():
            return download(self.client, url)

    def load(self, address: str) -> None:
        with self.reporting(address):
            url = parse_url(address)
            found = self.get(url)
            if not found.is_sitemap:
                self.store(found, article_for(url, found.url))
                return
            pages = self.pages_in(found, self.only)
            key = {"url": str(url), "only": "\n".join(sorted(self.only))}
            sitemap = Sitemap.objects.filter(**key).first() or Sitemap(**key)
            sitemap.typed_in_browser, sitemap.tried_at = self.typed_in_browser, timezone.now()
            sitemap.save()
            with self.noting_failures(sitemap):
                self.load_listed(sitemap, found.url, pages)

    def load_site(self, home: httpx2.URL) -> None:
        """By the first sitemap that it names, or else the usual one."""
        url = home.join("/sitemap.xml")
        with suppress(Refused, IndexError):
            robots = self.get(home.join("/robots.txt"))
            url = on_the_same_site(sitemaps_named_in(robots)[0], robots.url)
        with self.reporting(str(home)):
            try:
                listed_in(self.get(url))
            except Refused as refusal:
                message = _("No list of this site's pages was found, so give each page's address. (%(reason)s)")
                raise Refused(message % {"reason": refusal}) from None
            self.load(str(url))

    def look_for_new_pages(self, sitemap: Sitemap) -> None:
        with self.noting_failures(sitemap), self.reporting(sitemap.url):
            found = self.get(parse_url(sitemap.url))
            pages = self.pages_in(found, sitemap.only.splitlines())
            self.load_listed(sitemap, found.url, [page for page in pages if page not in sitemap.pages_read])

    @contextmanager
    def noting_failures(self, sitemap: Sitemap) -> Iterator[None]:
        earlier = len(self.report.failures)
        yield
        Sitemap.objects.filter(pk=sitemap.pk).update(failures=self.report.failures[earlier:])

    def load_listed(self, sitemap: Sitemap, origin: httpx2.URL, pages: list[str]) -> None:
        read = set(sitemap.pages_read)
        for done, listed in enumerate(pages):
            self.progress(done, len(pages))
            with self.reporting(listed):
                url = on_the_same_site(listed, origin)
                pk = article_following(url)
                if pk:
                    self.refresh(pk, listed)
                else:
                    page = self.get(url)
                    self.store(page, article_for(url, page.url))
                read.add(listed)
        Sitemap.objects.filter(pk=sitemap.pk).update(pages_read=sorted(read))

    def pages_in(self, sitemap: Download, only: Sequence[str]) -> list[str]:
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
        wanted = [each for each in dict.fromkeys(pages) if is_chosen(each, only)]
        if not 0 < len(wanted) <= MAX_PAGES:
            message = _(
                "%(found)d of its pages were chosen. Choose from 1 to %(count)d by what their addresses contain."
            )
            parts = sorted(seen - {str(sitemap.url)})
            other_way = [_("Or give one of its parts: %(urls)s") % {"urls": " ".join(parts)}] if parts else []
            raise Refused(" ".join([message % {"found": len(wanted), "count": MAX_PAGES}, *other_way]))
        unwanted = len(set(pages)) - len(wanted)
        if unwanted:
            message = _("%(url)s: Pages whose address has none of the chosen words: %(count)d.")
            self.report.skipped.append(message % {"url": sitemap.url, "count": unwanted})
        return wanted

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
            article.typed_in_browser = self.typed_in_browser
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


@contextmanager
def importing(**options: Any) -> Iterator[Importer]:
    """Each has a client of its own, so that no connection which was made without the guard is used under it."""
    with httpx2.Client() as client:
        yield Importer(client, **options)


def import_pages(
    addresses: Sequence[str], *, only: Sequence[str] = (), overwrite: bool = False, refresh: bool = False
) -> Report:
    """Each address is a page or a sitemap. With `refresh`, what was imported earlier is read again first."""
    report = Report()
    if refresh:
        refresh_pages(tried_before=timezone.now(), only=only, overwrite=overwrite, report=report)
    if addresses:
        with importing(only=only, overwrite=overwrite, report=report) as importer:
            for address in addresses:
                importer.load(address)
    return report


def refresh_due_pages() -> None:
    refresh_pages(tried_before=timezone.now() - REFRESH_EVERY)


def refresh_pages(*, tried_before: datetime, **options: Any) -> None:
    """Every worker runs this, and the one whose update succeeds reads the page or the sitemap."""
    for typed_in_browser in (False, True):
        due = Q(tried_at__lt=tried_before, typed_in_browser=typed_in_browser)
        articles, sitemaps = Article.objects.exclude(source_url="").filter(due), Sitemap.objects.filter(due)
        if not (articles.exists() or sitemaps.exists()):
            continue
        with importing(typed_in_browser=typed_in_browser, **options) as importer:
            for pk, address in articles.order_by("tried_at").values_list("pk", "source_url"):
                is_wanted = is_chosen(address, importer.only) and importer.has_time_for(address)
                if is_wanted and articles.filter(pk=pk).update(tried_at=timezone.now()):
                    importer.refresh(pk, address)
            for sitemap in sitemaps.order_by("tried_at"):
                if importer.has_time_for(sitemap.url) and sitemaps.filter(pk=sitemap.pk).update(
                    tried_at=timezone.now()
                ):
                    importer.look_for_new_pages(sitemap)
