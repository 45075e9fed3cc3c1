from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class OrdersConfig(AppConfig):
    name = "orders"
    verbose_name = _("Shop")

    def ready(self) -> None:
        from orders.connectors import register_connector, sending  # noqa: F401 (it joins the outbox)
        from orders.connectors.shopify import Shopify
        from orders.connectors.woocommerce.connector import WooCommerce
        from orders.encryption import encrypt_again

        register_connector(WooCommerce())
        register_connector(Shopify())
        post_migrate.connect(encrypt_again, sender=self)
