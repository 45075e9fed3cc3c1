from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class SupportBotConfig(AppConfig):
    name = "support_bot"
    verbose_name = _("Support")

    def ready(self) -> None:
        import_module("support_bot.ops.checks")
        post_migrate.connect(import_module("support_bot.desk.roles").create_groups, sender=self)
