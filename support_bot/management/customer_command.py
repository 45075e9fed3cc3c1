from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.models import Customer
from support_bot.personal_data.conversations import conversations_of, set_aside_from


class CustomerCommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("customer", help=_("The customer's ID or e-mail address."))

    def find(self, customer: str) -> Customer:
        found = Customer.objects.filter(pk=customer) or Customer.objects.filter(email__iexact=customer).exclude(
            email=""
        )
        stranger = Customer(email=customer)  # Someone who wrote to us and never bought. It is not saved.
        if not found and (conversations_of(stranger).exists() or set_aside_from(stranger).exists()):
            return stranger
        if len(found) != 1:
            raise CommandError(
                _("No single customer has the ID or e-mail address %(customer)s.") % {"customer": customer}
            )
        return found[0]
