import socket

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from support_bot.demo.isolation import unplug
from support_bot.demo.past import seed_past_chats
from support_bot.demo.seed import demo_accounts, seed_demo
from support_bot.demo.teaching import teach_demo
from support_bot.llm import has_model
from support_bot.ops.following import catch_up
from support_bot.ops.processes import WebServer, start_worker_thread
from support_bot.ops.stored_settings import fixed_settings, stored_texts
from support_bot.owner.configuring import configure

LOOPBACK = "127.0.0.1"

# So that a broken mug or a lost parcel is put right at once, and an apron's return approved, in yuan and in dollars.
RULES = {
    "SUPPORT_GOODWILL_UP_TO": "500",
    "SUPPORT_APPROVE_RETURNS_UP_TO": "200",
    "SUPPORT_LIMIT_RATES": "USD=0.2",
    "SUPPORT_RETURN_INSTRUCTIONS": "Returns, 12 Example Road, Reno, NV 89501 / 深圳市南山区样本路12号 退货组",
}


class Command(BaseCommand):
    help = _("Serves a demo shop on this computer, with a worker, and needs no service or key.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **options: object) -> None:
        if not settings.SUPPORT_DEMO:
            raise CommandError(_("Run this from the command line, which keeps it away from the shop's own data."))
        unplug()
        try:
            socket.create_server((LOOPBACK, port)).close()
        except (OSError, OverflowError) as error:
            raise CommandError(_("Cannot use port %(port)d: %(reason)s") % {"port": port, "reason": error}) from None
        call_command("migrate", verbosity=0)
        seed_demo()
        teach_demo()
        seed_past_chats()
        settings.SUPPORT_PUBLIC_URL = f"http://{LOOPBACK}:{port}"
        settings.SUPPORT_WIDGET_ORIGINS += [settings.SUPPORT_PUBLIC_URL, f"http://localhost:{port}"]
        # Only now, or the address above would not count as fixed, and the default would replace it.
        configure({name: text for name, text in RULES.items() if name not in {*fixed_settings(), *stored_texts()}})
        catch_up()
        self.stdout.write(_("The demo shop is at %(address)s") % {"address": f"http://{LOOPBACK}:{port}/"})
        self.stdout.write(
            _("Its storefront, with the chat widget: %(address)s")
            % {"address": f"{settings.SUPPORT_PUBLIC_URL}/demo/shop"}
        )
        self.stdout.write(
            _("Write to it by e-mail, with no set-up: %(address)s")
            % {"address": f"{settings.SUPPORT_PUBLIC_URL}/demo/mail"}
        )
        self.stdout.write(
            _("Ask as a visitor, or sign in with one click at %(address)s as:")
            % {"address": f"{settings.SUPPORT_PUBLIC_URL}/sign-in"}
        )
        for account in demo_accounts():
            self.stdout.write(f"  {account.name}: {account.description}")
        if not has_model():
            self.stdout.write(_("The assistant is in basic mode. Set ANTHROPIC_API_KEY to switch Claude on."))
        self.stdout.flush()
        # One process, because the in-memory broker exists only inside it.
        WebServer(host=LOOPBACK, port=port, processes=1, on_start=start_worker_thread).run()
