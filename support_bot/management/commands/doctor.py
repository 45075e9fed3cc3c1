from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from support_bot.ops.diagnosis import diagnose


class Command(BaseCommand):
    help = _("Tries the configuration, the model included, and says what to fix.")

    def handle(self, **options: object) -> None:
        looks = {
            "ok": ("✓", self.style.SUCCESS),
            "warning": ("!", self.style.WARNING),
            "error": ("✗", self.style.ERROR),
        }
        problems = 0
        for finding in diagnose():
            mark, style = looks[finding.level]
            lines = filter(None, (f"{mark} {finding.text}", finding.advice, finding.in_shell))
            self.stdout.write(style("\n  ".join(lines)))
            problems += finding.level == "error"
        if problems:
            raise CommandError(_("Problems to fix: %(count)d.") % {"count": problems})
