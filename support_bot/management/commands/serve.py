from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.utils.translation import gettext as _

from support_bot.ops.following import catch_up
from support_bot.ops.processes import WebServer, require_migrations, require_production_settings
from support_bot.owner.first_owner import LINK_HOURS, first_link, has_staff


class Command(BaseCommand):
    help = _("Runs the production web server.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: object) -> None:
        require_production_settings()
        require_migrations()
        self.stdout.write(_("Serving on %(address)s") % {"address": f"{host}:{port}"})
        if not has_staff():
            catch_up()
            invitation = _("Nobody can sign in yet. Open this link within %(hours)d hours to make the owner's account:")
            self.stdout.write(f"{invitation % {'hours': LINK_HOURS}}\n{first_link(port=port)}")
        self.stdout.flush()
        WebServer(host=host, port=port, processes=settings.SUPPORT_WEB_PROCESSES).run()
