import pytest
from django.core.cache import cache

from config import celery_app
from tests.shops.woocommerce import WooShop


@pytest.fixture
def woo(transactional_db, settings):
    with WooShop() as shop:
        for name, value in shop.settings.items():
            setattr(settings, name, value)
        settings.SUPPORT_AUTO_REFUND_UP_TO, settings.SUPPORT_PUBLIC_URL = 100, "https://help.example"
        yield shop
    celery_app.control.purge()
    cache.clear()
