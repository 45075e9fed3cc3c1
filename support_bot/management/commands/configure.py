import os
from argparse import ArgumentParser

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from orders.common.settings import SETTINGS
from support_bot.ops.stored_settings import fixed_settings, stored_texts, unreadable_settings
from support_bot.owner.configuring import BadSettings, configure, shown


class Command(BaseCommand):
    help = _("Stores settings for every process, or lists them.")
    requires_system_checks = ()  # It must be able to mend a stored value that fails them.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("pairs", nargs="*", metavar="NAME=VALUE")

    def handle(self, *, pairs: list[str], **options: object) -> None:
        if not pairs:
            self.list_settings()
            return
        if not all("=" in pair for pair in pairs):
            raise CommandError(_("Write each setting as NAME=VALUE."))
        texts = dict(pair.split("=", 1) for pair in pairs)
        try:
            changes = configure(texts)
        except BadSettings as refusal:
            raise CommandError(refusal) from None
        for change in changes:
            if change.name not in texts:
                notice = _("%(name)s is forgotten, as the address that it was sent to has changed.")
                self.stdout.write(notice % {"name": change.name})
        self.stdout.write(_("Settings changed: %(count)d.") % {"count": len(changes)})

    def list_settings(self) -> None:
        fixed, stored, unreadable = fixed_settings(), stored_texts(), unreadable_settings()
        for name, setting in SETTINGS.items():
            if name in fixed:
                text, source = os.environ.get(name, ""), _("environment")
            elif name in stored:
                text, source = stored[name], _("stored")
            elif name in unreadable:
                text, source = setting.default, _("default, as the stored value cannot be read")
            else:
                text, source = setting.default, _("default")
            self.stdout.write(f"{name}={shown(name, text)}  # {source}")
