from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.errors import Refused
from support_bot.help.embeddings import embed_passages
from support_bot.help.loading import import_articles
from support_bot.ops.health import failure_of


class Command(BaseCommand):
    help = _("Loads help articles from Markdown, HTML or text files, or folders of them.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")

    def handle(self, *, paths: list[Path], **options: object) -> None:
        try:
            counts = import_articles(paths)
        except (OSError, Refused) as error:
            raise CommandError("\n".join([str(error), _("Nothing was stored.")])) from None
        self.stdout.write(_("Articles: %(new)d new, %(changed)d changed, %(unchanged)d unchanged.") % counts)
        if error := failure_of(embed_passages):
            self.stderr.write(_("The articles are stored, but the embedding model failed: %s") % error)
