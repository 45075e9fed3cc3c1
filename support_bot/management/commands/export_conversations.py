import json

from django.utils.translation import gettext as _

from support_bot.management.customer_command import CustomerCommand
from support_bot.personal_data.conversations import export_conversations, export_set_aside


class Command(CustomerCommand):
    help = _("Prints all that is stored about one customer's conversations, as JSON.")

    def handle(self, *, customer: str, **options: object) -> None:
        found = self.find(customer)
        data = {
            "customer": found.pk,
            "conversations": list(export_conversations(found)),
            "set_aside": export_set_aside(found),
        }
        self.stdout.write(json.dumps(data, ensure_ascii=False, indent=2, default=str))
