from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.desk import team
from support_bot.desk.roles import ROLES, ensure_role, role_name
from support_bot.desk.views.team import AddressForm
from support_bot.identity import two_step
from support_bot.identity.staff import link_for, link_terms


class Command(BaseCommand):
    help = "Add a member of staff, or change one's role, and print a link with which they set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--role", required=True, choices=[name.lower() for name in ROLES])
        parser.add_argument("--reset-two-step", action="store_true", help="Also turn off their two-step sign-in.")

    def handle(self, *, email: str, role: str, reset_two_step: bool, **options: Any) -> None:
        form = AddressForm({"email": email})
        if not form.is_valid():
            raise CommandError(f"{email}: {form.errors['email'][0]}")
        try:
            with transaction.atomic():
                group = ensure_role(role.capitalize())
                member = team.add_staff(form.cleaned_data["email"], group)
        except Refused as refusal:
            raise CommandError(refusal) from None
        if reset_two_step:
            two_step.turn_off(member)
            team.end_sessions(member)
        self.stdout.write(_("%(name)s is now: %(role)s.") % {"name": member.username, "role": role_name(group)})
        if member.has_usable_password():
            self.stdout.write(_("They have a password already. It works until they set another."))
        self.stdout.write(f"{link_terms()}\n{link_for(member)}")
