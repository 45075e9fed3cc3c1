"""A shop that an earlier release has synced."""

from django.core.management import call_command
from django.utils import timezone

from orders.models import Order, ShopConnection
from orders.shops.sync import sync_if_due
from tests.helpers import exported
from tests.orders.shops.woocommerce.conftest import woo  # noqa: F401
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import KETTLE, ago, marks


def test_presumed_deliveries_are_taken_back_and_the_shop_is_read_again(woo):
    tracked = marks(_wc_shipment_tracking_items=[{"tracking_number": "T1"}])
    for key in range(1, 7):
        woo.place(key, status="completed", date_completed_gmt=ago(days=20), meta_data=tracked)
    sync()
    Order.objects.update(status="delivered", shipped_at=None)
    Order.objects.filter(number="2").update(delivered_at=timezone.now())
    Order.objects.get(number="3").shipments.update(status="delivered")
    Order.objects.get(number="5").shipments.create(tracking_number="T2", status="delivered")
    Order.objects.get(number="6").shipments.all().delete()
    Order.objects.filter(number="4").update(shop_id=None)
    woo.items[KETTLE]["virtual"] = True
    assert ShopConnection.objects.get().cursor

    call_command("migrate", "orders", "0014_notes_and_backorders", verbosity=0)
    call_command("migrate", verbosity=0)
    statuses = Order.objects.order_by("number").values_list("status", flat=True)
    assert list(statuses.all()) == ["shipped", "delivered", "delivered", "delivered", "shipped", "shipped"]

    sync_if_due()
    assert list(statuses.all())[:3] == ["shipped", "delivered", "delivered"]
    assert exported("1")["shipped_at"] and exported("1")["lines"][0]["digital"]
