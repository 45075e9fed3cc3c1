from dataclasses import replace
from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.teaching.content import Teaching
from support_bot.teaching.editing import publish
from support_bot.teaching.files import read_teaching
from support_bot.teaching.versions import draft, latest_version


class Command(BaseCommand):
    help = _("Publishes guidance and procedures from Markdown files, or folders of them.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="FILE")
        parser.add_argument(
            "--replace", action="store_true", dest="only_these", help=_("Leave out whatever is not in these files.")
        )

    def handle(self, *, paths: list[str], only_these: bool, **options: object) -> None:
        def laid_over(latest: Teaching) -> Teaching:
            if only_these:
                return given
            return replace(latest, guidance=given.guidance or latest.guidance).with_procedures(given.procedures)

        try:
            given = read_teaching(map(Path, paths))
            version = publish(laid_over)
        except (OSError, UnicodeError, Refused) as error:
            raise CommandError("\n".join([str(error), _("Nothing was stored.")])) from None
        if version:
            self.stdout.write(_("Version %(number)d is published.") % {"number": version.number})
        else:
            self.stdout.write(_("That is the same as the published version."))
        if draft().digest != latest_version().digest:
            self.stdout.write(_("The draft in admin keeps its unpublished changes."))
