"""What `doctor` says about the Shopify app."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _

from orders.common.findings import Finding, local_webhooks
from orders.shops.base import ShopUnavailable
from orders.shops.shopify import discounts, shipping
from orders.shops.shopify.client import Client, is_withheld
from orders.shops.shopify.reading import granted_scopes
from orders.shops.shopify.returns import RESTOCK_SCOPE
from orders.shops.shopify.webhooks import missing_topics

SCOPES = ("write_orders", "write_order_edits", "write_returns", "read_customers", "read_products")
# With those that it can do without, and that need no approval from Shopify.
ALL_SCOPES = (*SCOPES, "read_fulfillments", shipping.SCOPE, RESTOCK_SCOPE, discounts.SCOPE)


def findings(client: Client, webhook_url: str) -> Iterator[Finding]:
    try:
        scopes = granted_scopes(client)
        yield Finding("ok", _("Shopify accepts the app's credentials."))
        yield from check_scopes(scopes)
        yield from check_personal_data(client)
        yield local_webhooks(webhook_url) or check_webhooks(client, webhook_url)
    except ShopUnavailable as error:
        advice = _("Check the shop's address and the app's credentials, and that the app is installed in this shop.")
        yield Finding("error", str(error), advice)


def check_scopes(scopes: set[str]) -> Iterator[Finding]:
    missing = [scope for scope in SCOPES if scope not in scopes]
    if missing:
        text = _("The Shopify app lacks these scopes: %(scopes)s.") % {"scopes": ", ".join(missing)}
        yield Finding("error", text, _("Release a version of the app that has them, and approve it in the shop."))
    else:
        yield Finding("ok", _("The Shopify app has the scopes that it needs."))
    if RESTOCK_SCOPE not in scopes:
        text = _("Returned items are not put back in stock, as the app lacks the read_locations scope.")
        yield Finding("warning", text, _("Release a version of the app that has it, or restock them in Shopify."))
    if shipping.SCOPE not in scopes:
        text = _("Shipping rates are not read, as the app lacks the read_shipping scope.")
        yield Finding("warning", text, _("Release a version of the app that has it, or enter the rates in admin."))
    if discounts.SCOPE not in scopes:
        text = _("Discount codes are not read, as the app lacks the read_discounts scope.")
        yield Finding("warning", text, _("Release a version of the app that has it, or enter the codes in admin."))
    if "read_all_orders" not in scopes:
        text = _("Shopify hides orders that are over 60 days old.")
        yield Finding(
            "warning", text, _("Ask Shopify for the read_all_orders scope, or import them from a spreadsheet.")
        )


def check_personal_data(client: Client) -> Iterator[Finding]:
    if any(map(is_withheld, client.send("PersonalData", {}).get("errors") or [])):
        text = _("Shopify withholds buyers' personal data: names, addresses, e-mail addresses or phone numbers.")
        yield Finding("warning", text, _("Give the app access to protected customer data. It may need a higher plan."))


def check_webhooks(client: Client, url: str) -> Finding:
    if not settings.SHOPIFY_CLIENT_SECRET:
        text = _("Shopify's webhooks cannot be verified, so changes arrive only with each sync.")
        return Finding("warning", text, _("Give the app's client secret too."))
    missing = missing_topics(client, url)
    if missing:
        text = _("These Shopify webhooks are missing: %(topics)s.") % {"topics": ", ".join(missing)}
        return Finding("warning", text, _("The worker makes them, once this site has a public HTTPS address."))
    return Finding("ok", _("Shopify's webhooks are in place."))
