from pathlib import Path

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from support_bot.teaching.files import as_files, as_one_file
from support_bot.teaching.versions import latest_version


class Command(BaseCommand):
    help = _("Prints the published guidance and procedures as Markdown, or writes them to a folder.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")

    def handle(self, *, folder: Path | None, **options: object) -> None:
        teaching = latest_version()
        if not folder:
            self.stdout.write(as_one_file(teaching))
            return
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in as_files(teaching).items():
                (folder / name).write_text(text, encoding="utf-8")
                self.stdout.write(str(folder / name))
        except OSError as error:
            raise CommandError(error) from None
