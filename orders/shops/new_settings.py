"""What a sync remembers holds only for the settings that it was made with."""

from django.conf import settings
from django.utils.crypto import salted_hmac

from orders.common.settings import SECTIONS
from orders.shops.base import Connector
from orders.shops.reading import connection_of


def notice_new_settings(shop: Connector | None) -> None:
    """Any change makes a sync due, with its check of the webhooks. Another address is read from the start."""
    known = connection_of(shop).values_list("address", "settings_digest").first() if shop else None
    if not (shop and known):
        return
    address, digest = settings_of(shop)
    if known == (address, digest):
        return
    changes: dict[str, object] = {"address": address, "settings_digest": digest}
    known_address, known_digest = known
    if known_digest:
        changes |= {"due_at": None, "webhooks_checked_at": None, "rates_read_at": None}
    if known_address and known_address != address:
        # Taking the lease away stops a sync that is still at work with the old cursor.
        changes |= {"cursor": {}, "synced_at": None, "paused_until": None, "lease": None, "leased_until": None}
    connection_of(shop).filter(settings_digest=known_digest).update(**changes)


def settings_of(shop: Connector) -> tuple[str, str]:
    """Its address, and a digest of all. A plug-in's connector has no section, and keeps its settings to itself."""
    own = SECTIONS[shop.name].settings if shop.name in SECTIONS else ()
    addresses = sorted({getattr(settings, name) for setting in own for name in setting.sent_to})
    values = [settings.SUPPORT_PUBLIC_URL, *(getattr(settings, setting.name) for setting in own)]
    return " ".join(addresses), salted_hmac("shop settings", repr(values), algorithm="sha256").hexdigest()
