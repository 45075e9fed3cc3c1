from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.demo.seed import seed_demo


class Command(BaseCommand):
    help = _("Adds a demo shop, dated from today. Running it again keeps what is there.")

    def handle(self, **options: object) -> None:
        try:
            seed_demo()
        except Refused as error:
            raise CommandError(error) from None
        self.stdout.write(_("The demo shop is ready."))
