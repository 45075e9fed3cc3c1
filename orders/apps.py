from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class OrdersConfig(AppConfig):
    name = "orders"
    verbose_name = _("Shop")

    def ready(self) -> None:
        from orders.common.encryption import encrypt_again
        from orders.shops import register_connector
        from orders.shops.shopify import Shopify
        from orders.shops.woocommerce.connector import WooCommerce
        from orders.writes import sending  # noqa: F401 (it joins the outbox)

        register_connector(WooCommerce())
        register_connector(Shopify())
        post_migrate.connect(encrypt_again, sender=self)
