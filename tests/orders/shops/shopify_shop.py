"""A small shop at the Shopify stand-in, connected to the application."""

from contextlib import contextmanager
from datetime import timedelta
from io import StringIO

from django.core.cache import cache
from django.core.management import call_command
from django.utils import timezone

from config import celery_app
from orders.models import ShopWrite
from orders.shops.shopify.webhooks import TOPICS
from tests.helpers import deliver_all
from tests.shops.shopify import Shopify


@contextmanager
def connected_shopify(settings):
    """Ada lives in California, where the stand-in adds 10% tax. Shipping costs 5. The webhooks are in place."""
    with Shopify() as shop:
        settings.SHOPIFY_SHOP, settings.SHOPIFY_URL = shop.DOMAIN, shop.url
        settings.SHOPIFY_CLIENT_ID, settings.SHOPIFY_CLIENT_SECRET = shop.CLIENT_ID, shop.SECRET
        settings.SUPPORT_PUBLIC_URL, settings.SUPPORT_AUTO_REFUND_UP_TO = "https://help.shop.example", 100
        shop.white, shop.blue, shop.gold = shop.add_product("Flask", {"White": 20, "Blue": 15, "Gold": 30})
        (shop.mug,) = shop.add_product("Mug", {"Red": 10})
        shop.ada = shop.add_customer("ada@example.com")
        uri = f"{settings.SUPPORT_PUBLIC_URL}/api/v1/shops/shopify"
        shop.subscriptions = [{"topic": topic, "uri": uri} for topics in TOPICS.values() for topic in topics]
        yield shop
    celery_app.control.purge()
    cache.clear()
    assert not shop.flaws


def sync(*arguments):
    call_command("sync_shop", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def let_time_pass():
    """Stand in for the worker over a few minutes, after which no earlier request can still take effect."""
    for _ in range(3):
        deliver_all()
        deliver_all()  # An early try, which must wait for the request before it.
        ShopWrite.objects.exclude(in_flight_until=None).update(in_flight_until=timezone.now() - timedelta(seconds=1))


def give_up_waiting():
    ShopWrite.objects.exclude(give_up_at=None).update(give_up_at=timezone.now())
    deliver_all()
