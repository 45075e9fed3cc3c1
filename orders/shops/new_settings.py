"""What a sync remembers holds only for the settings that it was made with."""

from django.conf import settings
from django.utils.crypto import salted_hmac

from orders.common.settings import SECTIONS
from orders.shops.base import Connector
from orders.shops.moving import address_of
from orders.shops.reading import DUE_AT_ONCE, connection_of


def notice_new_settings(shop: Connector | None) -> None:
    known = connection_of(shop).values_list("address", "settings_digest").first() if shop else None
    if not (shop and known):
        return
    known_address, known_digest = known
    address, digest = address_of(shop), digest_of(shop)
    if known_digest == digest:
        return
    changes: dict[str, object] = {"address": known_address or address, "settings_digest": digest}
    if known_digest:
        changes |= DUE_AT_ONCE
    if known_address and known_address != address:
        # Taking the lease away stops a sync that is still at work with the old cursor.
        changes |= {"lease": None, "leased_until": None}
    connection_of(shop).filter(settings_digest=known_digest).update(**changes)


def digest_of(shop: Connector) -> str:
    own = SECTIONS[shop.name].settings if shop.name in SECTIONS else ()
    values = [settings.SUPPORT_PUBLIC_URL, *(getattr(settings, setting.name) for setting in own)]
    return salted_hmac("shop settings", repr(values), algorithm="sha256").hexdigest()
