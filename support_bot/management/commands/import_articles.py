from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.help.loading import import_articles
from support_bot.help.pages import import_pages
from support_bot.help.report import Report


class Command(BaseCommand):
    help = _("Loads help articles from PDF, Word, Markdown, HTML or text files, folders, web pages or sitemaps.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="*", metavar="PATH_OR_URL")
        parser.add_argument(
            "--only",
            action="append",
            default=[],
            metavar="TEXT",
            help=_("Take only the pages whose address contains this, such as /policies/. It may be repeated."),
        )
        parser.add_argument("--refresh", action="store_true", help=_("Read the pages imported earlier again now."))
        parser.add_argument(
            "--overwrite", action="store_true", help=_("Let a page or file replace edits made in admin.")
        )

    def handle(
        self, *, paths: list[str | Path], only: list[str], refresh: bool, overwrite: bool, **options: object
    ) -> None:
        if not (paths or refresh):
            raise CommandError(_("Name a file, a folder or a web address, or give --refresh."))
        addresses = [str(each) for each in paths if "://" in str(each)]
        files = [Path(each) for each in paths if each not in addresses]
        try:
            loaded = import_articles(files, overwrite=overwrite) if files else Report()
        except (OSError, Refused) as error:
            raise CommandError("\n".join([str(error), _("Nothing was stored.")])) from None
        report = import_pages(addresses, only=only, overwrite=overwrite, refresh=refresh)
        report.counts += loaded.counts
        self.stdout.write(report.summary())
        for line in loaded.skipped + report.skipped:
            self.stdout.write(_("Skipped: %(what)s") % {"what": line})
        for url in loaded.kept_edits + report.kept_edits:
            self.stdout.write(
                _("%(url)s: The edits made in admin were kept. --overwrite replaces them.") % {"url": url}
            )
        if report.failures:
            raise CommandError("\n".join([_("These could not be read:"), *report.failures]))
