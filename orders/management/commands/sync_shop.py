import time

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from orders.models import UnreadableRecord
from orders.shops import configured_shops, only_one_shop
from orders.shops.base import Batch, Connector, ShopRefused, ShopUnavailable
from orders.shops.lease import AlreadySyncing
from orders.shops.reading import connection_of
from orders.shops.sync import ask_for_sync, sync

SECONDS_BETWEEN_REPORTS = 2
MOST_LISTED = 10


class Command(BaseCommand):
    help = _("Reads what has changed in the connected shop. If it was stopped, it goes on from there.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--full", action="store_true", help=_("Read everything again."))

    def handle(self, *, full: bool, **options: object) -> None:
        if not (shops := configured_shops()):
            raise CommandError(_("No shop is connected. See docs/run/connectors.md."))
        if len(shops) > 1:
            raise CommandError(only_one_shop())
        self.counts, self.report_at = {"orders": 0, "customers": 0, "products": 0}, 0.0
        try:
            self.sync_in_turn(shops[0], full=full)
        except (ShopUnavailable, ShopRefused) as error:
            raise CommandError("\n".join([str(error), _("Run this again to go on from where it stopped.")])) from None
        self.stdout.write(" ".join([_("The sync is complete."), self.summary()]))
        self.list_problems(shops[0])

    def sync_in_turn(self, shop: Connector, *, full: bool) -> None:
        has_waited = False
        while True:
            try:
                ask_for_sync(shop)
                return sync(shop, full=full, progress=self.report)
            except AlreadySyncing:
                if not has_waited:
                    self.stdout.write(_("Another sync is running, so this one waits. Admin shows its progress."))
                    self.stdout.flush()
                has_waited = True
                time.sleep(0.5)

    def summary(self) -> str:
        return _("Orders read: %(orders)d. Customers: %(customers)d. Products: %(products)d.") % self.counts

    def report(self, batch: Batch) -> None:
        for kind in self.counts:
            self.counts[kind] += len(getattr(batch, kind))
        if time.monotonic() >= self.report_at:
            self.report_at = time.monotonic() + SECONDS_BETWEEN_REPORTS
            left = _("Orders to go: about %(count)d.") % {"count": batch.remaining} if batch.remaining else ""
            self.stdout.write(f"{self.summary()} {left}".rstrip())
            self.stdout.flush()

    def list_problems(self, shop: Connector) -> None:
        if error := connection_of(shop).get().webhooks_error:
            self.stdout.write(_("The webhooks could not be registered: %(reason)s") % {"reason": error})
        for line in connection_of(shop).get().rates_left_out.splitlines():
            self.stdout.write(line)
        if count := UnreadableRecord.objects.count():
            self.stdout.write(_("Records that could not be read, listed in admin: %(count)d.") % {"count": count})
        for record in UnreadableRecord.objects.order_by("pk")[:MOST_LISTED]:
            self.stdout.write(f"  {record.get_kind_display()} {record.shop_id}: {record.reason}")
