"""Connects a shop with the settings that an owner has given, or disconnects it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from secrets import token_hex

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.findings import Finding
from orders.common.settings.connections import SHOPIFY, WOOCOMMERCE
from orders.models import DiscountCode, Order, ShippingRate, ShopConnection
from orders.shops import connected_shop
from orders.shops.base import ShopRefused, ShopUnavailable
from orders.shops.lease import AlreadySyncing, leased
from orders.shops.moving import follow_a_move
from orders.shops.reading import DUE_AT_ONCE
from orders.shops.sync import check_webhooks, describe
from support_bot.ops import diagnosis
from support_bot.ops.stored_settings import fixed_settings
from support_bot.owner.configuring import configure

SECTIONS = {section.name: section for section in (WOOCOMMERCE, SHOPIFY)}
# The test goes first, and then asks for the sync. Should it never run, the sync begins after this.
SYNC_WAITS_FOR_TEST = timedelta(minutes=1)


def connect(name: str, texts: Mapping[str, str], *, by: User) -> None:
    is_new_site = texts.get("WOOCOMMERCE_URL", settings.WOOCOMMERCE_URL) != settings.WOOCOMMERCE_URL
    needs_secret = name == WOOCOMMERCE.name and (is_new_site or not settings.WOOCOMMERCE_WEBHOOK_SECRET)
    if needs_secret and "WOOCOMMERCE_WEBHOOK_SECRET" not in fixed_settings():
        texts = {**texts, "WOOCOMMERCE_WEBHOOK_SECRET": token_hex(32)}
    waiting = {**DUE_AT_ONCE, "due_at": timezone.now() + SYNC_WAITS_FOR_TEST, "error": ""}
    ShopConnection.objects.update_or_create(name=name, defaults=waiting)
    configure(texts, by=by)


def may_disconnect(name: str) -> bool:
    return name in SECTIONS and not any(setting.name in fixed_settings() for setting in SECTIONS[name].settings)


@transaction.atomic
def disconnect(name: str, *, by: User) -> None:
    """Its orders stay, with the record of where they came from. Its rates and codes would only grow stale."""
    configure({setting.name: "" for setting in SECTIONS[name].settings}, by=by)
    ShopConnection.objects.filter(name=name).update(settings_digest="", **DUE_AT_ONCE)
    ShippingRate.objects.filter(from_shop=True).delete()
    DiscountCode.objects.filter(from_shop=True).delete()


def try_connection(owner: User) -> Iterator[Finding]:
    """It makes the webhooks first, as the diagnosis looks for them. A sync that is running makes them itself."""
    shop = connected_shop()
    if not shop:
        if Order.objects.exists():
            yield Finding("ok", _("Customers can ask about the orders that were imported."))
        return
    try:
        with suppress(AlreadySyncing), leased(shop) as ours:
            follow_a_move(shop, ours)
            ours.update(webhooks_checked_at=None)
            check_webhooks(shop, ours)
    except (ShopRefused, ShopUnavailable) as error:
        yield Finding("error", describe(error))
    else:
        yield from diagnosis.try_shop()
    ShopConnection.objects.filter(name=shop.name).update(due_at=None, rates_read_at=None)
