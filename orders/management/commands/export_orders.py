from django.core.management.base import BaseCommand
from django.utils.translation import gettext as _

from orders.store.exporting import export_shop


class Command(BaseCommand):
    requires_system_checks = []  # They load every view, which takes longer than a small file does.
    help = _("Prints the whole shop in the shop format.")

    def handle(self, **options: object) -> None:
        for piece in export_shop():
            self.stdout.write(piece, ending="")
