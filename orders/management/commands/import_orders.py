import gc
from argparse import ArgumentTypeError
from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _
from rich.console import Console
from rich.progress import Progress

from orders.common.errors import Refused
from orders.files.loading import read_files
from orders.files.sheets.exports import Defaults
from orders.files.sheets.questions import OpenQuestion
from orders.files.sheets.statuses import SKIP, plain_word
from orders.files.summary import counts_of, warnings_about
from orders.models import Order
from orders.store.importer import import_shop

FLAGS = {
    "encoding": "--encoding NAME",
    "currency": "--currency CODE",
    "status": "--status STATUS",
    "dates": "--dates dmy|mdy",
    "meaning": "--map-status NAME=STATUS",
}


def status_mapping(text: str) -> tuple[str, str]:
    name, _equals, status = map(plain_word, text.rpartition("="))
    if not name or status not in (choices := [*Order.Status.values, SKIP]):
        raise ArgumentTypeError(_("Write NAME=STATUS, where STATUS is one of %(list)s.") % {"list": ", ".join(choices)})
    return name, status


def text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(_("%(name)r is not an encoding, such as big5 or cp932.") % {"name": name}) from None
    return name


class Command(BaseCommand):
    requires_system_checks = []  # They load every view, which takes longer than a small file does.
    help = _("Loads the shop format, or an order export as CSV or xlsx. Stores everything or nothing.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--dry-run", action="store_true", help=_("Show what would change, and store nothing."))
        parser.add_argument("--status", type=str.lower, choices=Order.Status.values, help=_("For rows that have none."))
        parser.add_argument("--currency", help=_("For rows that have none."))
        parser.add_argument("--dates", choices=["dmy", "mdy"], help=_("How to read a date such as 03/04/2026."))
        parser.add_argument(
            "--map-status",
            type=status_mapping,
            action="append",
            default=[],
            metavar="NAME=STATUS",
            help=_("What a status of the shop's own means. Give it once for each."),
        )
        parser.add_argument("--encoding", type=text_encoding, help=_("The files' encoding, such as big5 or cp932."))

    def handle(
        self,
        *,
        files: list[Path],
        dry_run: bool,
        status: str | None,
        currency: str | None,
        dates: str | None,
        map_status: list[tuple[str, str]],
        encoding: str | None,
        **options: object,
    ) -> None:
        defaults = Defaults(status, currency, dates == "dmy" if dates else None, encoding, dict(map_status))
        gc.set_threshold(100_000)  # At the default, the collector spends its time rereading the rows that are waiting.
        console = Console(stderr=True)
        try:
            with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
                task = bar.add_task(_("Importing"), total=None)
                shops = read_files(files, defaults)
                bar.update(task, total=sum(shop.size for shop in shops))
                result = import_shop(*shops, dry_run=dry_run, progress=lambda count: bar.advance(task, count))
        except OpenQuestion as question:
            advice = _("Settle it with %(flag)s.") % {"flag": FLAGS[question.topic]}
            raise CommandError("\n".join([f"{question} {advice}", _("Nothing was stored.")])) from None
        except (OSError, Refused) as error:
            raise CommandError("\n".join([str(error), _("Nothing was stored.")])) from None
        for line in [*counts_of(result), *warnings_about(shops)]:
            self.stdout.write(line)
        if dry_run:
            self.stdout.write(_("Nothing was stored."))
