from django.utils.translation import gettext as _

from support_bot.management.customer_command import CustomerCommand
from support_bot.personal_data.export import export_customer


class Command(CustomerCommand):
    help = _("Prints all that is stored about one customer, as JSON.")

    def handle(self, *, customer: str, **options: object) -> None:
        self.stdout.write(export_customer(self.find(customer)))
