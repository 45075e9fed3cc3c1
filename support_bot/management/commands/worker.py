from django.core.management.base import BaseCommand
from django.utils.translation import gettext as _

from support_bot.ops.processes import require_migrations, require_production_settings, run_worker


class Command(BaseCommand):
    help = _("Runs the production worker, with the sweeper.")

    def handle(self, **options: object) -> None:
        require_production_settings()
        require_migrations()
        self.stdout.write(_("The worker is starting."))
        self.stdout.flush()
        run_worker()
