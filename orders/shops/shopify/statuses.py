"""Shopify has one status for payment and one for fulfilment, and neither says cancelled or delivered."""

from django.conf import settings
from django.utils.translation import gettext as _

from orders.shops.base import Unreadable
from orders.shops.shopify.client import ShopifyJson

FINANCIAL = {
    **dict.fromkeys(("PENDING", "EXPIRED", "VOIDED", "PARTIALLY_PAID"), "unpaid"),
    **dict.fromkeys(("AUTHORIZED", "PAID", "PARTIALLY_REFUNDED", "REFUNDED"), "paid"),
}
FULFILMENT = {
    "FULFILLED",
    "FULFILLMENT_NOT_REQUIRED",
    "IN_PROGRESS",
    "ON_HOLD",
    "OPEN",
    "PARTIALLY_FULFILLED",
    "PENDING_FULFILLMENT",
    "REQUEST_DECLINED",
    "RESTOCKED",
    "SCHEDULED",
    "UNFULFILLED",
}


def parcels_of(order: ShopifyJson) -> list[ShopifyJson]:
    return [parcel for parcel in order["fulfillments"] if parcel["status"] == "SUCCESS"]


def has_arrived(parcel: ShopifyJson) -> bool:
    is_reported = parcel["deliveredAt"] or parcel["displayStatus"] in ("DELIVERED", "PICKED_UP")
    return bool(is_reported or not parcel["requiresShipping"])


def is_cash_on_delivery(order: ShopifyJson) -> bool:
    return any(
        entry["manualPaymentGateway"]
        and entry["status"] == "PENDING"
        and "delivery" in (entry["gateway"] or "").lower()
        for entry in order["transactions"]
    )


def is_cancelled(order: ShopifyJson) -> bool:
    """Refunding every unit before any has left ends an order too, though Shopify leaves it open."""
    lines = order["lineItems"]
    is_emptied = lines and not parcels_of(order) and not any(line["currentQuantity"] for line in lines)
    return bool(order["cancelledAt"] or is_emptied)


def status_of(order: ShopifyJson) -> str:
    if is_cancelled(order):
        return "cancelled"
    financial, fulfilment = order["displayFinancialStatus"] or "PENDING", order["displayFulfillmentStatus"]
    own = {name.upper(): str(status) for name, status in settings.SUPPORT_SHOP_STATUSES.items()}
    if fulfilment in own:
        return own[fulfilment]
    if fulfilment not in FULFILMENT:
        raise unknown(fulfilment)
    parcels = parcels_of(order)
    if parcels:
        is_complete = fulfilment == "FULFILLED" or not any(line["unfulfilledQuantity"] for line in order["lineItems"])
        if is_complete:
            return "delivered" if all(map(has_arrived, parcels)) else "shipped"
    if financial in own:
        return own[financial]
    if financial not in FINANCIAL:
        raise unknown(financial)
    return "paid" if parcels or is_cash_on_delivery(order) else FINANCIAL[financial]


def unknown(status: str) -> Unreadable:
    return Unreadable(
        _("Shopify's status %(status)s is not known. Map it under “Your own order statuses”.") % {"status": status}
    )
