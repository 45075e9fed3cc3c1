"""Shopify's app proxy: it forwards a storefront's request, says who is signed in there, and signs that."""

import hmac
import re
import time

import jwt
from django.conf import settings
from django.http import HttpRequest, JsonResponse, QueryDict
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from orders.common.errors import Refused
from orders.shops.shopify.client import shop_handle

FRESH_SECONDS = 90
TOKEN_SECONDS = 15 * 60
NEEDED_SETTINGS = ("SHOPIFY_SHOP", "SHOPIFY_CLIENT_SECRET", "SUPPORT_IDENTITY_SECRET")
NUMBER = re.compile("[1-9][0-9]{0,19}")


def signed_in_customer_id(query: QueryDict) -> str:
    """Empty for someone who is signed out."""
    signed = "".join(sorted(f"{key}={','.join(values)}" for key, values in query.lists() if key != "signature"))
    signature = hmac.new(settings.SHOPIFY_CLIENT_SECRET.encode(), signed.encode(), "sha256").hexdigest()
    if not constant_time_compare(query.get("signature", ""), signature):
        raise Refused(_("The signature is missing or wrong."))

    def vouched_for(key: str) -> str:
        # Shopify also signs what a shopper adds, with nothing between the pairs. A second `key=` inside one of
        # those would let the same text be cut into other pairs.
        if len(query.getlist(key)) != 1 or signed.count(f"{key}=") != 1:
            raise Refused(_("The request must name %(key)s exactly once.") % {"key": key})
        return query.getlist(key)[0]

    shop, timestamp, customer_id = map(vouched_for, ("shop", "timestamp", "logged_in_customer_id"))
    if shop != f"{shop_handle()}.myshopify.com":
        raise Refused(_("The request is from another shop than the one that is connected."))
    if not NUMBER.fullmatch(timestamp) or abs(time.time() - int(timestamp)) > FRESH_SECONDS:
        raise Refused(_("The request is too old, or this server's clock is wrong."))
    if customer_id and not NUMBER.fullmatch(customer_id):
        raise Refused(_("The customer's ID is not a number."))
    return customer_id


@never_cache
@require_GET
def token(request: HttpRequest) -> JsonResponse:
    missing = [name for name in NEEDED_SETTINGS if not getattr(settings, name)]
    if missing:
        detail = _("Signing in from Shopify needs %(settings)s.") % {"settings": ", ".join(missing)}
        return JsonResponse({"detail": detail}, status=404)
    try:
        customer_id = signed_in_customer_id(request.GET)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=401)
    claims = {"sub": customer_id, "exp": int(time.time()) + TOKEN_SECONDS}
    return JsonResponse({"token": jwt.encode(claims, settings.SUPPORT_IDENTITY_SECRET) if customer_id else None})
