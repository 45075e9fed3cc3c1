"""What the shop has written to an order's buyer. No list holds it, so it costs a request for each order."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, text
from orders.store.shop_format import NoteJson

RECENT = timedelta(days=14)


def are_worth_a_request(order: WooJson) -> bool:
    """During a sync. An older order's notes are read when its customer asks about it."""
    changed = order.get("date_modified_gmt")
    return bool(changed) and datetime.fromisoformat(f"{changed}Z") > timezone.now() - RECENT


def to_the_buyer(order: WooJson) -> list[NoteJson]:
    """Oldest first. The list also holds staff's private notes, and only the flag on each tells them apart."""
    found = []
    with suppress(client.Missing):
        found = list(client.get_all(f"orders/{order['id']}/notes", type="customer"))
    public = sorted((note for note in found if note.get("customer_note") is True), key=lambda note: note["id"])
    return [NoteJson(at=f"{note['date_created_gmt']}Z", text=text(note["note"], 2000)) for note in public]
