from django.core.management.base import CommandError, CommandParser
from django.utils.translation import gettext as _

from support_bot.channels.wechat.inbound import forget_waiting
from support_bot.management.customer_command import CustomerCommand
from support_bot.personal_data.conversations import addresses_of, conversations_of, erase, set_aside_from


class Command(CustomerCommand):
    help = _("Erases one customer's conversations, with their model histories and audit rows. Orders stay.")

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--yes", action="store_true", help=_("Confirm. This cannot be undone."))

    def handle(self, *, customer: str, yes: bool, **options: object) -> None:
        found = self.find(customer)
        conversations = conversations_of(found)
        if not yes:
            raise CommandError(
                _("Conversations to erase: %(count)d. Add --yes to go ahead.") % {"count": conversations.count()}
            )
        forget_waiting({*addresses_of(found), *conversations.values_list("address", flat=True)})
        set_aside_from(found).delete()
        self.stdout.write(_("Conversations erased: %(count)d.") % {"count": erase(conversations)})
