"""Help articles from what an owner has uploaded or typed. Each file or page that cannot be read is named."""

from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.help.fetching import parse_url
from support_bot.help.loading import read_beside, store_article
from support_bot.help.pages import importing
from support_bot.help.report import Report
from support_bot.models import Article, SourceImport
from support_bot.owner.sources.imports import Outcome, Status, local_copies, note_progress


def read_help(job: SourceImport) -> Outcome:
    report = Report()
    read_uploads(job, report)
    read_addresses(job, report)
    kept = [_("%(url)s: The edits made in admin were kept.") % {"url": url} for url in report.kept_edits]
    return Outcome(Status.DONE, [report.summary()], report.failures + kept + report.skipped)


def read_uploads(job: SourceImport, report: Report) -> None:
    read: dict[Path, Article] = {}
    with local_copies(job) as paths:
        for done, path in enumerate(paths):
            note_progress(job, done, len(paths))
            try:
                article = read[Path(path.name)] = read_beside(path, read)
                store_article(article, Path(path.name), report)
            except Refused as refusal:
                report.failures.append(f"{path.name}: {refusal}")


def read_addresses(job: SourceImport, report: Report) -> None:
    """A site's home page stands for the whole site."""
    addresses, only = job.options.get("addresses", []), job.options.get("only", [])
    with importing(only=only, typed_in_browser=True, report=report, progress=partial(note_progress, job)) as importer:
        for done, address in enumerate(addresses):
            note_progress(job, done, len(addresses))
            url = parse_url(address)
            if url.raw_path == b"/":
                importer.load_site(url)
            else:
                importer.load(address)
