from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.utils.translation import gettext as _

from support_bot.ops.processes import WebServer, require_migrations, require_production_settings


class Command(BaseCommand):
    help = _("Runs the production web server.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: object) -> None:
        require_production_settings()
        require_migrations()
        self.stdout.write(_("Serving on %(address)s") % {"address": f"{host}:{port}"})
        self.stdout.flush()
        WebServer(host=host, port=port, processes=settings.SUPPORT_WEB_PROCESSES).run()
