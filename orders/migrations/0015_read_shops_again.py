"""Earlier releases presumed deliveries, and did not read several facts that a shop has."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, F, Q


def take_back_presumed_deliveries(apps: Apps, schema_editor: object) -> None:
    """Neither a date nor all their parcels bear these out. Where the shop itself says so, the next reading puts it back."""
    orders = apps.get_model("orders.Order").objects
    undated = orders.filter(shop_id__isnull=False, status="delivered", delivered_at=None)
    counted = undated.annotate(parcels=Count("shipments"), arrived=Count("shipments", filter=Q(shipments__status="delivered")))
    presumed = counted.filter(Q(parcels=0) | Q(arrived__lt=F("parcels")))
    orders.filter(pk__in=presumed.values("pk")).update(status="shipped", imported='{"status": "shipped"}')


def read_everything_again(apps: Apps, schema_editor: object) -> None:
    """A sync that is under way loses its lease, or it would store its old place again."""
    connections = apps.get_model("orders.ShopConnection").objects
    connections.update(cursor={}, due_at=None, lease=None, leased_until=None)


class Migration(migrations.Migration):
    dependencies = [("orders", "0014_notes_and_backorders")]

    operations = [
        migrations.RunPython(take_back_presumed_deliveries, migrations.RunPython.noop),
        migrations.RunPython(read_everything_again, migrations.RunPython.noop),
    ]
