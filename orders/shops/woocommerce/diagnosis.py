"""What `doctor` says about the connection."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _

from orders.common.findings import Finding, local_webhooks
from orders.shops.base import ShopRefused, ShopUnavailable
from orders.shops.woocommerce import client, webhooks


def check_writing() -> Finding:
    try:
        # The key's permission is checked first, and no webhook has this ID, so nothing can change.
        client.send("PUT", "webhooks/0", {})
    except client.Forbidden as error:
        return Finding("error", str(error), _("Give the key Read/Write permission in WooCommerce."))
    except ShopRefused:
        pass
    return Finding("ok", _("The WooCommerce key may write."))


def check_webhooks(url: str) -> Finding:
    if not settings.WOOCOMMERCE_WEBHOOK_SECRET:
        advice = _("Set WOOCOMMERCE_WEBHOOK_SECRET.")
        return Finding("warning", _("Without webhooks, changes in WooCommerce take a few minutes to arrive."), advice)
    topics = webhooks.faulty(url)
    if topics:
        message = _("These WooCommerce webhooks are missing or switched off: %(topics)s.")
        return Finding("warning", message % {"topics": ", ".join(topics)}, _("The next sync makes them."))
    return Finding("ok", _("WooCommerce's webhooks are active."))


def diagnose(webhook_url: str) -> Iterator[Finding]:
    missing = [name for name in ("WOOCOMMERCE_KEY", "WOOCOMMERCE_SECRET") if not getattr(settings, name)]
    if missing:
        yield Finding("error", _("WooCommerce also needs %(names)s.") % {"names": ", ".join(missing)})
        return
    try:
        for path in ("orders", "products", "customers", "payment_gateways"):
            client.get_page(path, per_page=1, _fields="id")
        yield Finding("ok", _("The WooCommerce key reads orders, products and customers."))
        yield check_writing()
        yield local_webhooks(webhook_url) or check_webhooks(webhook_url)
    except ShopUnavailable as error:
        advice = _(
            "Check the site's address, the key and its secret. WordPress must see HTTPS, and have permalinks on."
        )
        yield Finding("error", str(error), advice)
