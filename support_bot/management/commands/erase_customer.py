from django.core.management.base import CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.common.errors import ShopError
from orders.models import Order
from support_bot.management.customer_command import CustomerCommand
from support_bot.personal_data.conversations import conversations_of
from support_bot.personal_data.erasure import erase_customer


class Command(CustomerCommand):
    help = _("Erases a person from every table and file. Their orders keep their numbers and amounts.")

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--yes", action="store_true", help=_("Confirm. This cannot be undone."))

    def handle(self, *, customer: str, yes: bool, **options: object) -> None:
        found = self.find(customer)
        if not yes:
            message = _("%(name)s. Orders: %(orders)d. Conversations: %(conversations)d. Add --yes to erase them.")
            orders, conversations = Order.objects.filter(customer=found.pk), conversations_of(found)
            counts = {"orders": orders.count(), "conversations": conversations.count()}
            raise CommandError(message % {"name": str(found) or found.email, **counts})
        try:
            erase_customer(found)
        except ShopError as refusal:
            raise CommandError(refusal) from None
        self.stdout.write(_("The customer has been erased."))
