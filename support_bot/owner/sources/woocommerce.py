"""WooCommerce's own authorisation page. The owner approves there, and the shop posts its new keys to us."""

import hashlib
from datetime import timedelta
from secrets import token_hex
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from orders.common.errors import Refused
from orders.shops import connected_shop
from support_bot.models import ShopAuthorisation
from support_bot.ops.following import catch_up
from support_bot.owner.sources.connecting import connect

VALID_FOR = timedelta(minutes=30)


class Keys(BaseModel):
    # WooCommerce hands this back untouched, so it carries our state.
    user_id: str = Field(pattern=r"^[0-9a-f]{64}$")
    consumer_key: str = Field(pattern=r"^[!-~]{1,200}$")
    consumer_secret: str = Field(pattern=r"^[!-~]{1,200}$")


def digest_of(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()


def can_be_called_back() -> bool:
    """WooCommerce sends keys only to an HTTPS address."""
    return bool(settings.SUPPORT_PUBLIC_URL.startswith("https://"))


def begin_authorisation(url: str, *, by: User, return_url: str) -> str:
    """Gives the page to send the owner to. Nothing is changed here until the keys come."""
    state = token_hex(32)
    ShopAuthorisation.objects.filter(by=by).delete()
    ShopAuthorisation.objects.create(state_digest=digest_of(state), url=url, by=by)
    query = {
        "app_name": "Customer service",  # WooCommerce passes it on unescaped, so a shop's "&" would break the link.
        "scope": "read_write",
        "user_id": state,
        "return_url": return_url,
        "callback_url": settings.SUPPORT_PUBLIC_URL + reverse("woocommerce-keys"),
    }
    return f"{url}/wc-auth/v1/authorize?{urlencode(query)}"


def is_awaited(state: str) -> bool:
    return ShopAuthorisation.objects.filter(pk=digest_of(state)).exists()


def accept_keys(keys: Keys) -> None:
    waiting = ShopAuthorisation.objects.filter(pk=digest_of(keys.user_id), created_at__gt=timezone.now() - VALID_FOR)
    authorisation = waiting.select_related("by").first()
    if not (authorisation and authorisation.by.has_perm("support_bot.own_shop") and waiting.delete()[0]):
        raise Refused(_("This approval has expired or has been used. Start again."))
    catch_up()
    shop = connected_shop()
    if shop and shop.name != "woocommerce":
        raise Refused(_("Disconnect %(shop)s first.") % {"shop": shop.label})
    texts = {"WOOCOMMERCE_KEY": keys.consumer_key, "WOOCOMMERCE_SECRET": keys.consumer_secret}
    if authorisation.url != settings.WOOCOMMERCE_URL:
        texts["WOOCOMMERCE_URL"] = authorisation.url
    connect("woocommerce", texts, by=authorisation.by)


@csrf_exempt
@require_POST
def receive_keys(request: HttpRequest) -> HttpResponse:
    """On any answer but 200, WooCommerce deletes the keys. It is waiting, so this does not call it."""
    try:
        accept_keys(Keys.model_validate_json(request.body))
    except ValidationError:
        return JsonResponse({"detail": _("These are not WooCommerce's keys.")}, status=400)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=403)
    return JsonResponse({})
